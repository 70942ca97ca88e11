// Package openapi tests the real binary on real OpenAPI documents and in front of real APIs.
package openapi
