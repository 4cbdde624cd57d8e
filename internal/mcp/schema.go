package mcp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"lspmux/augment"
)

// definition returns the tool as clients list it. With full, it spares no words.
func (t *tool) definition(full bool) *sdk.Tool {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: !t.writes() && !slices.ContainsFunc(t.operations, changesState), OpenWorldHint: new(false)}
	if !hints.ReadOnlyHint {
		// To the protocol, any update that does not only add is destructive, as deleting the index is.
		hints.DestructiveHint = new(true)
	}
	return &sdk.Tool{Name: t.name, Description: t.description(full), InputSchema: t.schema(full), Annotations: hints}
}

func (t *tool) description(full bool) string {
	switch op := t.operations[0]; {
	case full:
		return strings.TrimSpace(op.Summary + ". " + op.Description)
	case t.nested:
		return t.about
	case len(t.operations) == 1:
		return strings.TrimSpace(op.Summary + ". " + t.about)
	}
	lines := []string{t.about}
	for i, op := range t.operations {
		name := op.Name
		if t.needsMethod() {
			name += "(" + strings.ReplaceAll(op.Main, " ", ",") + ")"
		} else if i == 0 {
			name += " (default)"
		}
		lines = append(lines, fmt.Sprintf("%s: %s", name, op.Summary))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// schema uses only what every client passes on to its model: types, descriptions,
// enums of strings, and objects whose properties are listed.
func (t *tool) schema(full bool) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object"}
	if len(t.operations) > 1 {
		add(object, paramMethod, &jsonschema.Schema{Type: "string", Enum: values(t.methodNames())})
	}
	if t.needsMethod() {
		object.Required = []string{paramMethod}
	}
	if t.nested {
		add(object, paramNested, &jsonschema.Schema{Type: "string", Description: "a JSON object"})
	}
	for name := range strings.FieldsSeq(t.shown) {
		i := slices.IndexFunc(t.operations, func(op *augment.Operation) bool { return takes(op, name) })
		if i < 0 || name == paramApply && t.plansOnly {
			continue
		}
		p, _ := t.operations[i].Param(name)
		if add(object, name, paramSchema(p, full)); p.Required && len(t.operations) == 1 {
			object.Required = append(object.Required, name)
		}
	}
	add(object, paramWorktree, &jsonschema.Schema{Type: "string", Description: "Git worktree: path or branch"})
	return object
}

func add(object *jsonschema.Schema, name string, property *jsonschema.Schema) {
	if object.Properties == nil {
		object.Properties = map[string]*jsonschema.Schema{}
	}
	object.Properties[name], object.PropertyOrder = property, append(object.PropertyOrder, name)
}

func values(words []string) []any {
	var all []any
	for _, word := range words {
		all = append(all, word)
	}
	return all
}

// brief stands in for the help of parameters that recur among the default tools,
// or that mean something a little different to each operation of one.
func brief() map[string]string {
	return map[string]string{
		"symbol": "a name, such as Cart.total", "path": "file or folder", "line": "from 1", "column": "from 1",
		"limit": "", "offset": "", "depth": "", "language": "", "planId": "", "newName": "",
	}
}

func paramSchema(p augment.Param, full bool) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: string(p.Type), Description: p.Help, Enum: values(p.Enum)}
	if p.Default != "" {
		schema.Description += "; default " + p.Default
	}
	if short, ok := brief()[p.Name]; ok && !full {
		schema.Description = short
	}
	switch {
	case p.Type == augment.TypeStrings:
		schema.Type, schema.Items, schema.Enum = "array", &jsonschema.Schema{Type: "string", Enum: schema.Enum}, nil
	case p.Name == paramSteps:
		// As text, the code in a step would have to be escaped twice.
		schema.Type, schema.Items = "array", &jsonschema.Schema{Type: "object"}
		for name := range strings.FieldsSeq("method symbol path text old new") {
			add(schema.Items, name, &jsonschema.Schema{Type: "string"})
		}
	case p.Type == augment.TypeObject || p.Type == augment.TypeList:
		schema.Type, schema.Description = "string", schema.Description+"; as JSON or YAML"
	}
	return schema
}
