// Package docs holds the manual to the tree: its links resolve, and its first manifest is valid.
package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/testenv"
)

var (
	tree = os.DirFS(testenv.Root())

	codeBlock   = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func read(page string) string { return string(testenv.Must(fs.ReadFile(tree, page))) }

// prose is a page without its code blocks, whose comments look like headings.
func prose(page string) string { return codeBlock.ReplaceAllString(read(page), "") }

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(prose(page), -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprint(name, "-", seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

func follow(page, address string) error {
	to, err := url.Parse(address)
	if err != nil || to.IsAbs() {
		return err
	}
	if to.Path != "" {
		page = path.Join(path.Dir(page), to.Path)
	}
	if _, err := fs.Stat(tree, page); err != nil {
		return err
	}
	if to.Fragment != "" && !slices.Contains(anchors(page), to.Fragment) {
		return fmt.Errorf("%s has no such heading", page)
	}
	return nil
}

func TestLinksResolve(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		links := 0
		for _, page := range testenv.Must(fs.Glob(tree, pattern)) {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(page), ""), -1) {
				links++
				if err := follow(page, match[1]); err != nil {
					t.Errorf("%s links to %s: %v", page, match[1], err)
				}
			}
		}
		if links == 0 {
			t.Errorf("found no link in %s", pattern)
		}
	}
}

func TestTheReadmesManifestIsValid(t *testing.T) {
	var manifests string
	for _, block := range codeBlock.FindAllStringSubmatch(read("README.md"), -1) {
		if block[1] == "yaml" {
			manifests += "---\n" + block[2]
		}
	}
	if !strings.Contains(manifests, "kind: MCPGateway") {
		t.Fatal("the README shows no gateway")
	}
	result := testenv.Run(t, testenv.Postern(t, "validate", "--strict", "-f", testenv.WriteFile(t, "shop.yaml", manifests)))
	if result.Code != 0 {
		t.Errorf("postern validate ended with %d:\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
}
