package openapi

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/postern-mcp/postern/test/contract"
)

func TestReplies(t *testing.T) {
	const png, pdf = "\x89PNG\r\n\x1a\n\x00\xff", "%PDF-1.7\n\xe2\xe3\xcf\xd3"
	files := map[string][2]string{
		"png": {"image/png", png}, "pdf": {"application/pdf", pdf}, "csv": {"text/csv", "a,b\n1,2\n"}, "html": {"text/html", "<p>Hello</p>"},
		"departs": {"application/json", `{"city":null}`},
	}
	api := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		switch file := files[path.Base(r.URL.Path)]; r.Method {
		case http.MethodDelete:
			w.WriteHeader(http.StatusNoContent)
		case http.MethodPost:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
		default:
			w.Header().Set("Content-Type", file[0])
			fmt.Fprint(w, file[1])
		}
	})
	g := serveDocument(t, warehouse, "--upstream", api.URL, "--methods=all")

	wantContains(t, g.call(t, "deleteBin", `{"code":"a"}`).Text(t), "204")
	wantContains(t, g.call(t, "addScores", `{"body":[]}`).Text(t), "201")
	for _, name := range []string{"csv", "html", "departs"} {
		contract.WantEqual(t, name, g.Tool(t, "getFile", object{"name": name}).Text(t), files[name][1])
	}
	for _, tool := range g.tools(t) {
		if tool.OutputSchema != nil {
			t.Errorf("%s has an output schema, to which clients would hold the API", tool.Name)
		}
	}

	session := g.ConnectGoSDK(t)
	content := func(name string) mcp.Content {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "getFile", Arguments: object{"name": name}})
		if err != nil || len(result.Content) != 1 {
			t.Fatalf("%s: %v, %v", name, result, err)
		}
		return result.Content[0]
	}
	if image, ok := content("png").(*mcp.ImageContent); !ok || image.MIMEType != "image/png" || string(image.Data) != png {
		t.Errorf("the image came as %+v", content("png"))
	}
	if file, ok := content("pdf").(*mcp.EmbeddedResource); !ok || file.Resource.MIMEType != "application/pdf" || string(file.Resource.Blob) != pdf {
		t.Errorf("the PDF came as %+v", content("pdf"))
	}
}

func TestNumbersKeepTheirDigitsThroughAFilter(t *testing.T) {
	document, err := os.ReadFile(warehouse)
	if err != nil {
		t.Fatal(err)
	}
	api := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/openapi.yaml" {
			_, _ = w.Write(document)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `[{"id":9007199254740993,"price":48000000,"cost":1}]`)
	})
	g := serveManifests(t, gatewayWith(`upstreams: [{name: api, url: "`+api.URL+`", openapi: {url: openapi.yaml, overrides: [{name: listBins, fields: [id, price]}]}}]`))
	contract.WantEqual(t, "result", g.Tool(t, "listBins", nil).Text(t), `[{"id":9007199254740993,"price":48000000}]`)
}
