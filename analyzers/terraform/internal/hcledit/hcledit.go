// Package hcledit carries out the model's changes in Terraform's native syntax.
// An editor holds only a position, and parses the file again when it is called.
package hcledit

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/module"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/typed"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/source"
	"github.com/rolllint/rolllint/internal/yamldoc"
)

// Typed returns the editor of the object of a typed resource.
func Typed(header source.Span, shape typed.Shape) model.Editor {
	return func(change model.Change) []source.Edit {
		return editBlock(header, func(d *draft) bool {
			switch change := change.(type) {
			case model.SetField:
				return eachLeaf(change.Path, change.Value, func(path []string, leaf *model.Value) bool {
					at, ok := locate(shape, path)
					return ok && d.set(at, spell(leaf))
				})
			case model.RemoveField:
				at, ok := locate(shape, change.Path)
				return ok && d.remove(at)
			}
			return false
		})
	}
}

// Manifest returns the editor of a whole manifest, in YAML or in an HCL object.
func Manifest(body *model.Value) model.Editor {
	if IsYAML(body) {
		if strings.Contains(body.Span.Text(), "%{") {
			// A new line could land inside a template's condition or loop.
			return nil
		}
		return yamldoc.Editor(body)
	}
	return func(change model.Change) []source.Edit {
		return editObject(body.Span, func(d *draft) bool {
			switch change := change.(type) {
			case model.SetField:
				return eachLeaf(change.Path, change.Value, func(path []string, leaf *model.Value) bool { return d.set(keys(path...), spell(leaf)) })
			case model.RemoveField:
				return d.remove(keys(change.Path...))
			case model.RenameField:
				return d.rename(keys(change.Path...), change.Key)
			}
			return false
		})
	}
}

// IsYAML reports whether a manifest is written as YAML, in a heredoc or a file of its own.
func IsYAML(body *model.Value) bool {
	kind := body.Field("kind")
	if kind == nil || !body.Span.Contains(kind.KeySpan) {
		return false
	}
	if name := body.Span.File.Path; !module.IsConfig(name) && !strings.Contains(name, ".tfvars") {
		return true
	}
	return body.Items[0].KeySpan.Start == body.Span.Start && strings.Contains(body.Span.Text(), "\n")
}

// Step returns the editor of a resource's step. flag is the argument that turns
// its wait on and off, if there is one.
func Step(step *model.Step, header source.Span, flag string) model.Editor {
	return func(change model.Change) []source.Edit {
		if order, ok := change.(model.OrderAfter); ok {
			return orderAfter(step, header, order.Step)
		}
		tool := step.Deployer.Tool
		return editBlock(header, func(d *draft) bool {
			switch change := change.(type) {
			case model.SetWait:
				return setWait(d, step, flag, change.Enabled)
			case model.WaitForJobs:
				return tool == model.ToolTerraformHelm && d.set(keys("wait_for_jobs"), "true")
			case model.SetTimeout:
				return setTimeout(d, step, change.Timeout)
			case model.AwaitRollout:
				return awaitRollout(d, step, change)
			}
			return false
		})
	}
}

func setWait(d *draft, step *model.Step, flag string, enabled bool) bool {
	if step.Deployer.Tool != model.ToolTerraformManifest {
		return flag != "" && step.Wait.Gate == nil && d.set(keys(flag), strconv.FormatBool(enabled))
	}
	if enabled {
		return step.Wait.Gate == nil && d.set([]segment{block("wait"), {name: "rollout"}}, "true")
	}
	return d.remove([]segment{block("wait")})
}

func setTimeout(d *draft, step *model.Step, timeout time.Duration) bool {
	operations := []string{"create", "update"}
	switch step.Deployer.Tool {
	case model.ToolTerraformHelm:
		return d.set(keys("timeout"), strconv.Itoa(int(timeout.Seconds())))
	case model.ToolTerraformKubectl:
		// Only newer versions know a limit for updates, and then the file shows it.
		if step.Wait.UpdateTimeout.State == model.Absent {
			operations = operations[:1]
		}
	case model.ToolTerraform:
		switch step.Objects[0].Kind {
		case "Deployment", "DaemonSet", "StatefulSet", "Job":
		case "Pod", "Service", "PersistentVolumeClaim":
			operations = operations[:1]
		default:
			return false
		}
	}
	return !slices.ContainsFunc(operations, func(operation string) bool {
		return !d.set([]segment{block("timeouts"), {name: operation}}, strconv.Quote(spellDuration(timeout)))
	})
}

// awaitRollout turns on the wait of the one resource whose wait is a real one. A
// provisioner would need a kubeconfig that the files do not show.
func awaitRollout(d *draft, step *model.Step, change model.AwaitRollout) bool {
	if step.Deployer.Tool != model.ToolTerraformManifest || len(step.Objects) != 1 {
		return false
	}
	object := step.Objects[0]
	return object.Kind == change.Target.Kind && object.Name == change.Target.Name && setWait(d, step, "", true) &&
		(change.Timeout == 0 || setTimeout(d, step, change.Timeout))
}

// orderAfter adds depends_on in the innermost module that holds both steps.
func orderAfter(step *model.Step, header source.Span, earlier *model.Step) []source.Edit {
	for earlier.Parent != nil {
		earlier = earlier.Parent
	}
	shared := 0
	for shared < min(len(step.Via), len(earlier.Via)) && step.Via[shared] == earlier.Via[shared] {
		shared++
	}
	from, to := header, earlier.Span
	if shared < len(step.Via) {
		from = step.Via[shared].Span
	}
	if shared < len(earlier.Via) {
		to = earlier.Via[shared].Span
	}
	target := blockAt(to)
	if target == nil || from.File == to.File && from.Start == to.Start || path.Dir(from.File.Path) != path.Dir(to.File.Path) ||
		follows(earlier, to, from) {
		return nil
	}
	return editBlock(from, func(d *draft) bool { return d.appendTo("depends_on", module.SymbolOf(target).String()) })
}

// follows reports whether the block at later needs the one at first, so that an
// edge the other way would close a cycle. It starts at a step in the later block.
func follows(step *model.Step, later, first source.Span) bool {
	if needed := blockAt(first); needed != nil && slices.ContainsFunc(module.References(blockAt(later).Body),
		func(reference module.Reference) bool { return reference.Symbol == module.SymbolOf(needed) }) {
		return true
	}
	isFirst := func(span source.Span) bool { return span.File == first.File && span.Start == first.Start }
	seen := map[*model.Step]bool{}
	var reaches func(*model.Step) bool
	reaches = func(step *model.Step) bool {
		if seen[step] {
			return false
		}
		seen[step] = true
		return isFirst(step.Span) || slices.ContainsFunc(step.Via, func(call model.Reference) bool { return isFirst(call.Span) }) ||
			slices.ContainsFunc(step.After, reaches)
	}
	return reaches(step)
}

// eachLeaf calls set for each scalar or list in a value, until one fails.
func eachLeaf(path []string, v *model.Value, set func(path []string, leaf *model.Value) bool) bool {
	if v.Type != model.Map {
		return v.Text.Known() && set(path, v)
	}
	return !slices.ContainsFunc(v.Items, func(field *model.Value) bool { return !eachLeaf(append(slices.Clip(path), field.Key), field, set) })
}

// locate converts a path in the API's names to one in the provider's.
func locate(shape typed.Shape, path []string) (at []segment, ok bool) {
	for len(path) > 0 && shape.IsBlock() {
		field, found := shape.ByAPI(path[0])
		if !found {
			return nil, false
		}
		next := segment{name: field.HCL}
		shape, path = field.Shape, path[1:]
		if shape.IsList() && shape.Element().IsBlock() {
			var err error
			if len(path) == 0 {
				return nil, false
			}
			if next.index, err = strconv.Atoi(path[0]); err != nil {
				return nil, false
			}
			shape, path, next.repeated = shape.Element(), path[1:], true
		}
		next.isBlock = shape.IsBlock()
		at = append(at, next)
	}
	return append(at, keys(path...)...), len(at) > 0
}

func spell(v *model.Value) string {
	switch v.Type {
	case model.Null:
		return "null"
	case model.Number, model.Bool:
		return string(v.Text)
	case model.List, model.Map:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			if items[i] = spell(item); v.Type == model.Map {
				items[i] = spellKey(item.Key) + " = " + items[i]
			}
		}
		if v.Type == model.Map {
			return "{ " + strings.Join(items, ", ") + " }"
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(string(v.Text)))
}

func spellKey(key string) string {
	if hclsyntax.ValidIdentifier(key) {
		return key
	}
	return spell(model.Scalar(model.Text(key), source.Span{}))
}

func spellDuration(d time.Duration) string {
	if d%time.Minute == 0 {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%.0fs", d.Seconds())
}

// blockAt returns the top-level block in which a span starts, or nil.
func blockAt(span source.Span) *hclsyntax.Block {
	if span.IsZero() || !module.IsConfig(span.File.Path) || path.Ext(span.File.Path) == ".json" {
		return nil
	}
	body, problem := module.Parse(span.File)
	if problem != nil {
		return nil
	}
	for _, found := range body.Blocks {
		if found.Range().ContainsPos(hcl.Pos{Byte: span.Start}) {
			return found
		}
	}
	return nil
}
