// Package syntax holds the operations that describe code from its syntax alone:
// outlines, source by name, complexity and error sites. Only finding a symbol by
// name may ask the index or a server.
package syntax

import "lspmux/augment"

// Operations returns the family.
func Operations() []*augment.Operation {
	return []*augment.Operation{
		declareSymbols(),
		declareOverview(),
		declareRead(),
		declareComplexity(),
		declareErrorSites(),
	}
}
