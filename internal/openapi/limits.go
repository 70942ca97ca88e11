package openapi

import (
	"fmt"
	"io"
)

// Limits of what is read. docs/openapi.md states them.
const (
	// MaxBytes is the most that a document and the files it refers to may hold.
	MaxBytes = 128 << 20
	// A YAML parser needs some thirty times a document's size in memory.
	maxYAMLBytes  = 64 << 20
	maxNesting    = 256
	maxFiles      = 5000
	maxOperations = 50000
	// maxParts bounds a chain of $refs, and the schemas that allOf joins into one.
	maxParts = 256
)

// Limits of what is made.
const (
	maxArguments = 1000
	// maxParameters is the most that the CRDs allow in one request.
	maxParameters = 256
	// maxInputBytes is the largest input schema, so that any tool fits an MCPToolSet.
	maxInputBytes = 112 << 10
	// maxTotalBytes bounds all input schemas together, since many operations can share one large schema.
	maxTotalBytes = 128 << 20

	// maxChildren bounds the work, since allOf can merge one wide schema into many.
	maxChildren = 1_000_000

	// Past these budgets, the deepest levels of an input schema are left open, or undescribed.
	structureBudget   = 32 << 10
	descriptionBudget = 24 << 10

	maxTitle               = 256
	maxToolDescription     = 4096
	maxArgumentDescription = 2048
)

var (
	errTooLarge = fmt.Errorf("the document is larger than the limit of %d MiB", MaxBytes>>20)
	errTooDeep  = fmt.Errorf("the document is nested deeper than the limit of %d levels", maxNesting)
)

// ReadAll reads a document that is said to have that size, or an unknown one, and gives up past MaxBytes.
func ReadAll(r io.Reader, size int64) ([]byte, error) {
	if size > MaxBytes {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	return data, err
}
