package instance

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/expr"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/module"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// Module is one instance of a module.
type Module struct {
	// Config is nil for a module that cannot be followed.
	Config *module.Module
	// Gap says why there is no Config.
	Gap model.Gap
	// Scope is that of the module's own expressions.
	Scope expr.Scope
	// Call is the instance of the module block that made this one, and nil for the root.
	Call *Instance

	root      *Root
	globals   map[string]*value.Value
	values    cache[module.Symbol]
	instances map[module.Symbol]*expansion
	whole     map[module.Symbol]*hclsyntax.Block
	// fresh lists those in whole that are parsed for the first time.
	fresh []module.Symbol
}

func newModule(root *Root, config *module.Module) *Module {
	m := &Module{Config: config, root: root, globals: map[string]*value.Value{}, instances: map[module.Symbol]*expansion{}, whole: map[module.Symbol]*hclsyntax.Block{}}
	if config != nil {
		m.Scope = expr.Scope{Evaluator: &root.Evaluator, Files: config.Files, Global: m.global}
	}
	return m
}

// cache evaluates each key once. A value that needs itself, which Terraform
// rejects, is unknown.
type cache[K comparable] map[K]*value.Value

func (c *cache[K]) get(key K, evaluate func() *value.Value) *value.Value {
	if *c == nil {
		*c = cache[K]{}
	}
	if _, found := (*c)[key]; !found {
		(*c)[key] = value.Hole("")
		(*c)[key] = evaluate()
	}
	return (*c)[key]
}

// Address returns the full address of something in the module.
func (m *Module) Address(name string) string {
	if m.Call == nil {
		return name
	}
	return m.Call.Address + "." + name
}

// Calls returns the calls that lead to the module, outermost first.
func (m *Module) Calls() []*Instance {
	if m.Call == nil {
		return nil
	}
	return append(m.Call.Module.Calls(), m.Call)
}

func (m *Module) global(name string) *value.Value {
	if m.globals[name] == nil {
		m.globals[name] = m.namespace(name)
	}
	return m.globals[name]
}

// namespace returns the value of a name such as "local" or "data.aws_region".
func (m *Module) namespace(scope string) *value.Value {
	return value.Lazy(m.Address(scope), func(key model.Text) *value.Value {
		name := string(key)
		switch scope {
		case "data", "ephemeral":
			return m.global(scope + "." + name)
		case "resource":
			return m.global(name)
		case "path":
			if name == "module" {
				return value.OfText(module.Relative(m.root.Dir, m.Config.Dir))
			}
			return value.OfText(".")
		case "terraform", "tofu":
			return value.Hole("terraform." + name)
		case module.Output, module.Provider:
			return nil
		}
		return m.symbol(module.Symbol{Scope: scope, Name: name})
	})
}

// symbol returns nil for what is not declared, or has no value in view.
func (m *Module) symbol(symbol module.Symbol) *value.Value {
	return m.values.get(symbol, func() *value.Value {
		if local := m.Config.Locals[symbol.Name]; symbol.Scope == module.Local && local != nil {
			return m.named(symbol, m.Scope.Declared(local.Expr))
		}
		switch block := m.Config.Block(symbol); {
		case block == nil:
			return nil
		case symbol.Scope == module.Variable:
			return m.named(symbol, m.variable(block))
		case symbol.Scope == module.Output:
			return m.named(symbol, m.Scope.Argument(block.Body, "value"))
		default:
			return m.expand(block).value()
		}
	})
}

// named gives an unknown value that has no identity that of the symbol that
// holds it: whatever it is, every use of the symbol sees the same.
func (m *Module) named(symbol module.Symbol, v *value.Value) *value.Value {
	if v == nil || v.Complete() || v.Text.Identified() {
		return v
	}
	identified := *v
	identified.Text = model.Hole(m.Address(symbol.String()))
	return &identified
}

func (m *Module) variable(block *hclsyntax.Block) *value.Value {
	name := block.Labels[0]
	var v *value.Value
	if m.Call == nil {
		v = m.root.input(block)
	} else {
		v = m.Call.Scope.Argument(m.Call.Block.Body, name)
	}
	nullable := m.Scope.Argument(block.Body, "nullable")
	if v == nil || v.Kind == value.Null && nullable != nil && nullable.Truth() == model.No {
		if v = m.Scope.Argument(block.Body, "default"); v != nil && m.Call == nil {
			m.root.noteDefault(v)
		}
	}
	if v == nil {
		return nil
	}
	if module.IsSensitive(block) {
		return expr.Sensitive(v, m.Address("var."+name))
	}
	if constraint := block.Body.Attributes["type"]; constraint != nil {
		return m.Scope.Convert(v, constraint.Expr)
	}
	return v
}

// Callee returns the module that an instance of a module block makes.
func (i *Instance) Callee() *Module {
	if i.callee != nil {
		return i.callee
	}
	root := i.Module.root
	var names []string
	var chain []*module.Module
	for _, call := range append(i.Module.Calls(), i) {
		names, chain = append(names, call.Block.Labels[0]), append(chain, call.Module.Config)
	}
	config, gap := root.follow(chain, i.Block, names)
	if config != nil && refusal(chain, config) != "" {
		config, gap = nil, model.Gap{Cause: model.Unreadable, Span: i.Scope.Span(i.Block)}
	}
	if config != nil {
		i.concealArguments(config)
	}
	i.callee = newModule(root, config)
	i.callee.Call, i.callee.Gap = i, gap
	return i.callee
}

// concealArguments hides what a call passes to sensitive variables, used or not.
func (i *Instance) concealArguments(callee *module.Module) {
	for name, argument := range i.Block.Body.Attributes {
		variable := callee.Block(module.Symbol{Scope: module.Variable, Name: name})
		if variable != nil && module.IsSensitive(variable) && strings.ContainsAny(i.Scope.Span(argument.Expr).Text(), `"<0123456789`) {
			i.Scope.Span(argument.Expr).Conceal()
		}
	}
}

// outputs returns the value of a reference to the module.
func (m *Module) outputs() *value.Value {
	return value.Lazy(m.Call.Address, func(key model.Text) *value.Value {
		symbol := module.Symbol{Scope: module.Output, Name: string(key)}
		switch {
		case m.Config == nil || m.Config.Broken && m.Config.Block(symbol) == nil || !key.Known():
			return nil
		case m.Config.Block(symbol) == nil:
			return value.Failure()
		}
		return m.symbol(symbol)
	})
}
