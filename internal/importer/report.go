package importer

import (
	"fmt"
	"net/url"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/prose"
)

// Notes tells a user what became of the document, and what is left for them to do.
func (r *Result) Notes() []string {
	api := r.API
	summary := fmt.Sprintf("%d of %d operations are tools", len(api.Tools), api.Operations)
	if api.Unselected > 0 {
		summary += fmt.Sprintf("; %d left out by --methods (default: GET), --tags, --include or --exclude", api.Unselected)
	}
	notes := []string{summary + "."}
	for _, skipped := range api.Skipped {
		notes = append(notes, fmt.Sprintf("Skipped %s: %s.", skipped.Name, skipped.Reason))
	}
	if api.Unresolved != nil {
		notes = append(notes, "A $ref cannot be resolved, so the document may be truncated or lack a file.")
	}
	if r.Secret == nil {
		for _, credential := range api.Credentials {
			notes = append(notes, fmt.Sprintf("The API may want %s (%s).", credential.Wants, credential.Scheme))
		}
		if len(api.Credentials) > 0 {
			notes = append(notes, "Pass a header with --header. Other credentials go in the manifest that `postern import` prints; see docs/upstreams.md.")
		}
	}
	if given, err := url.Parse(r.upstream().URL); err == nil && given.Path == "" && api.BaseURL.Path != "" {
		notes = append(notes, fmt.Sprintf("The document puts the API under %s, but --upstream has no path; add it if calls answer 404.", api.BaseURL.Path))
	}
	if r.HasUpstream() {
		notes = append(notes, "Calls go to "+r.upstream().URL)
	} else {
		notes = append(notes, "The document does not say where the API is: set spec.upstreams[0].url, or pass --upstream.")
	}
	for i, note := range notes {
		notes[i] = prose.Printable(note)
	}
	return notes
}

// SecretNotes says how to make the Secret that the printed gateway refers to, whose values are never printed.
func (r *Result) SecretNotes() []string {
	if r.Secret == nil {
		return nil
	}
	target := r.Secret.Name
	if r.Secret.Namespace != "" {
		target += " -n " + r.Secret.Namespace
	}
	create := "  kubectl create secret generic " + target
	for _, h := range r.upstream().Headers {
		create += fmt.Sprintf(" --from-literal=%s=VALUE", h.SecretKeyRef.Key)
	}
	return []string{
		"The headers' values are not printed. Put them in a Secret, without a prefix such as Bearer:",
		create,
		"  kubectl label secret " + target + " " + v1alpha1.CredentialLabel + "=true",
	}
}
