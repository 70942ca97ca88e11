package openapi

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
)

// acceptParameters asks for HTML where an operation answers with it. Unasked, the
// engine takes a page of HTML for a login screen or a proxy's error.
func (c *converter) acceptParameters(op *operation) []v1alpha1.Parameter {
	isHTML := func(mediaType string) bool { return essence(mediaType) == "text/html" }
	if c.upstream.SetsHeader("Accept") || !slices.ContainsFunc(c.produces(op), isHTML) {
		return nil
	}
	accept := &apiextensionsv1.JSON{Raw: []byte(`"application/json, text/html;q=0.9, */*;q=0.8"`)}
	return []v1alpha1.Parameter{{Name: "Accept", In: v1alpha1.InHeader, Value: accept}}
}

// produces returns the media types of an operation's successes, as far as its own file tells.
func (c *converter) produces(op *operation) []string {
	if c.swagger {
		return cmp.Or(op.own.get("produces"), c.content.get("produces")).texts()
	}
	var mediaTypes []string
	for status, response := range op.own.get("responses").object() {
		if status != "default" && !strings.HasPrefix(status, "2") {
			continue
		}
		if strings.HasPrefix(refOf(response), "#") {
			response, _ = c.target(response) // a fault in a reply is no reason to lose the tool
		}
		mediaTypes = append(mediaTypes, response.get("content").names()...)
	}
	return mediaTypes
}
