// Package rules holds the built-in rules: a folder for each, with its Rego and its page.
package rules

import "embed"

// Files is the content of the folders.
//
//go:embed */*.rego */README.md
var Files embed.FS
