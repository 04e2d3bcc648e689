package fields

import (
	"text/template/parse"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// GoTemplate returns what a template prints of an object.
func GoTemplate(object, text value.Value) value.Value {
	if len(text.Text) > maxProgram || text.Text.IsHole() {
		return value.Unknown()
	}
	tree := parse.New("output")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text.String(), "", "", map[string]*parse.Tree{}); err != nil || tree.Root == nil {
		return value.Unknown()
	}
	return template{program{text}, map[string]value.Value{"$": object}}.print(object, tree.Root)
}

type template struct {
	program
	variables map[string]value.Value
}

func (t template) print(dot value.Value, list *parse.ListNode) value.Value {
	if list == nil {
		return value.Value{}
	}
	var out []value.Value
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			out = append(out, value.Of(model.Text(node.Text)))
		case *parse.ActionNode:
			if result := t.bind(node.Pipe, t.evaluate(dot, node.Pipe)); len(node.Pipe.Decl) == 0 {
				out = append(out, result)
			}
		case *parse.RangeNode:
			out = append(out, t.print(t.bind(node.Pipe, t.descend(t.evaluate(dot, node.Pipe), anyElement)), node.List))
		case *parse.WithNode:
			out = append(out, t.print(t.bind(node.Pipe, t.evaluate(dot, node.Pipe)), node.List))
		case *parse.IfNode:
			out = append(out, t.choose(dot, node))
		}
	}
	return value.Concat(out...)
}

func (t template) bind(pipe *parse.PipeNode, v value.Value) value.Value {
	if len(pipe.Decl) > 0 {
		t.variables[pipe.Decl[len(pipe.Decl)-1].Ident[0]] = v
	}
	return v
}

func (t template) choose(dot value.Value, node *parse.IfNode) value.Value {
	name, test := conditionType(t.holds(t.evaluate(dot, node.Pipe)))
	picked := dot
	if name != "" {
		picked = value.Reading(nameConditions(dot.Reads(), name)...)
	}
	then := t.print(picked, node.List)
	if test == nil {
		return value.Concat(then, t.print(dot, node.ElseList))
	}
	if then.FromCluster() {
		then.Test = value.All(test, then.Test)
		return then
	}
	return value.Either(value.When(test), then, t.print(dot, node.ElseList))
}

func (t template) evaluate(dot value.Value, node parse.Node) value.Value {
	switch node := node.(type) {
	case *parse.PipeNode:
		var piped []value.Value
		for _, command := range node.Cmds {
			piped = []value.Value{t.call(dot, command, piped)}
		}
		return value.Concat(piped...)
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return t.descend(dot, node.Ident...)
	case *parse.VariableNode:
		return t.descend(t.variables[node.Ident[0]], node.Ident[1:]...)
	case *parse.ChainNode:
		return t.descend(t.evaluate(dot, node.Node), node.Field...)
	case *parse.StringNode:
		return value.Of(model.Text(node.Text))
	}
	return value.Of(model.Text(node.String()))
}

func (t template) call(dot value.Value, command *parse.CommandNode, piped []value.Value) value.Value {
	function, ok := command.Args[0].(*parse.IdentifierNode)
	if !ok {
		return t.evaluate(dot, command.Args[0])
	}
	var args []value.Value
	var tests []*model.Condition
	for _, arg := range command.Args[1:] {
		args = append(args, t.evaluate(dot, arg))
	}
	args = append(args, piped...)
	for _, arg := range args {
		tests = append(tests, t.holds(arg))
	}
	_, compares := value.RelationOf(function.Ident)
	switch name := function.Ident; {
	case compares && len(args) == 2:
		return truth(t.compare(name, args[0], args[1]), args...)
	case name == "index" && len(args) > 0:
		for _, key := range args[1:] {
			args[0] = t.descend(args[0], key.String())
		}
		return args[0]
	case name == "and":
		return truth(value.All(tests...), args...)
	case name == "not" && len(args) == 1 && tests[0] != nil:
		return truth(model.Not(tests[0]), args...)
	case name == "or" && len(args) == 2 && !args[0].Summary:
		return args[0].OrElse(args[1])
	case name == "or":
		return truth(value.Any(tests...), args...)
	}
	return value.Derived(args...)
}
