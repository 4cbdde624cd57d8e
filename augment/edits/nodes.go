package edits

import (
	"slices"
	"strings"

	"lspmux/ast"
)

func isComment(tree *ast.Tree, start, end int) bool {
	return !upTo(tree.Covering(start, end), "comment").IsZero()
}

// upTo returns n or the nearest node around it whose kind holds one of words.
func upTo(n ast.Node, words ...string) ast.Node {
	for !n.IsZero() && !kindHas(n, words...) {
		n = n.Parent()
	}
	return n
}

func kindHas(n ast.Node, words ...string) bool {
	return n.IsNamed() && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(n.Kind(), word) })
}

func isString(n ast.Node) bool {
	if n.Kind() == "element" {
		name := strings.ToLower(n.FirstChild().NamedChild(0).Text())
		return name == "pre" || name == "textarea"
	}
	return kindHas(n, "string", "heredoc", "nowdoc", "text_block", "raw_text", "text_interpolation", "attribute_value", "template_literal", "regex") &&
		!kindHas(n, "concatenated", "chained")
}

// inString reports whether the line that starts at offset starts inside a string.
func inString(tree *ast.Tree, offset int) bool {
	if tree == nil {
		return false
	}
	for n := tree.Covering(offset-1, offset); !n.IsZero(); n = n.Parent() {
		if isString(n) && n.End() > offset {
			return true
		}
	}
	return false
}
