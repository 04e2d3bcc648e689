// Package images says how large a container image is, and what shows it.
package images

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/model"
)

// Ref is an image reference, any part of which may have holes.
type Ref struct {
	// Text is the reference as it was written.
	Text model.Text
	// Repository has its registry, unless that is Docker Hub: "nginx", "ghcr.io/a/b".
	Repository model.Text
	// Tag is "latest" where none is written. It is empty beside a digest alone,
	// and after a hole, which may hold a tag.
	Tag    model.Text
	Digest model.Text
}

// Parse splits a reference as container runtimes do.
func Parse(text model.Text) Ref {
	name, digest, _ := strings.Cut(strings.TrimSpace(string(text)), "@")
	tag := ""
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, tag = name[:colon], name[colon+1:]
	} else if digest == "" && model.Text(name).Suffix() != "" {
		tag = "latest"
	}
	for _, implied := range []string{"docker.io/", "index.docker.io/", "registry-1.docker.io/", "library/"} {
		name = strings.TrimPrefix(name, implied)
	}
	return Ref{Text: text, Repository: model.Text(name), Tag: model.Text(tag), Digest: model.Text(digest)}
}

// Canonical spells the reference in one way, whichever way it was written.
func (r Ref) Canonical() model.Text {
	text := r.Repository
	if r.Tag != "" {
		text += ":" + r.Tag
	}
	if r.Digest != "" {
		text += "@" + r.Digest
	}
	return text
}

// Same reports whether a node that has one image has the other.
func (r Ref) Same(other Ref) model.Truth {
	switch {
	case r.Digest != "" && other.Digest != "":
		return r.Repository.Equal(other.Repository).And(r.Digest.Equal(other.Digest))
	case r.Digest != "" || other.Digest != "":
		// The tag may or may not point at that digest.
		tags := model.Maybe
		if r.Tag != "" && other.Tag != "" {
			tags = r.Tag.Equal(other.Tag)
		}
		return r.Repository.Equal(other.Repository).And(tags)
	case r.Tag != "" && other.Tag != "":
		return r.Repository.Equal(other.Repository).And(r.Tag.Equal(other.Tag))
	}
	return r.Canonical().Equal(other.Canonical())
}

// Concrete reports whether a registry can be asked for the reference: it has no
// hole, and no placeholder for some later tool to fill.
func (r Ref) Concrete() bool {
	return r.Repository != "" && r.Text.Known() && !strings.ContainsAny(string(r.Text), "${}<>% ")
}

// variantWords in a tag name another build of an image, not another version.
var variantWords = []string{"gpu", "cuda", "rocm", "cpu", "devel", "runtime", "base", "slim", "lite", "alpine", "windows"}

// SameVariant reports whether two tags of a repository may differ in version alone.
func (r Ref) SameVariant(other Ref) bool {
	return !slices.ContainsFunc(variantWords, func(word string) bool {
		return strings.Contains(string(r.Tag), word) != strings.Contains(string(other.Tag), word)
	})
}

// Version shows what follows the repository: ":v2", "@sha256:0123456789ab…".
func (r Ref) Version() string {
	return Parse(r.Canonical()[len(r.Repository):]).String()
}

// Name returns the last part of the repository: "pytorch" of "nvcr.io/nvidia/pytorch".
func (r Ref) Name() string {
	return string(r.Repository[strings.LastIndexByte(string(r.Repository), '/')+1:])
}

// String shows the reference as written, with a digest cut short.
func (r Ref) String() string {
	const shown = len("sha256:") + 12
	if name, digest, found := strings.Cut(r.Text.String(), "@"); found && r.Digest.Known() && len(digest) > shown {
		return name + "@" + digest[:shown] + "…"
	}
	return r.Text.String()
}

// Matches reports whether a user's pattern names the image: with or without its
// tag, as written or in canonical form.
func (r Ref) Matches(pattern string) bool {
	canonical := Parse(model.Text(pattern))
	if !strings.HasSuffix(pattern, ":latest") && canonical.Tag == "latest" {
		canonical.Tag = ""
	}
	pattern = string(canonical.Canonical())
	return wildcard(pattern, r.Canonical().String()) || wildcard(pattern, r.Repository.String()) ||
		wildcard(pattern, (r.Repository+":"+r.Tag).String())
}

// wildcard matches text against a pattern in which "*" is anything, slashes too.
func wildcard(pattern, text string) bool {
	literal, pattern, more := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, literal)
	if !more || !found {
		return found && text == ""
	}
	for {
		if literal, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(text, literal)
		}
		if _, text, found = strings.Cut(text, literal); !found {
			return false
		}
	}
}
