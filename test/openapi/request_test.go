package openapi

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

const warehouse = "testdata/warehouse.yaml"

func TestRequestsOnTheWire(t *testing.T) {
	api := startAPI(t, nil)
	g := serveDocument(t, warehouse, "--upstream", api.URL, "--methods=all")
	const folder = `{"children":[{"name":"b","children":[{"name":"c"}]}],"name":"a"}`
	for _, c := range []struct{ tool, arguments, line, contentType, body string }{
		{"listBins", `{"hue":["tan","jade"]}`, "GET /bins?hue=tan&hue=jade", "", ""},
		{"listBins", `{"commas":["tan","jade"]}`, "GET /bins?commas=tan,jade", "", ""},
		{"listBins", `{"pipes":["tan","jade"]}`, "GET /bins?pipes=tan%7Cjade", "", ""},
		{"listBins", `{"spaces":["tan","jade"]}`, "GET /bins?spaces=tan%20jade", "", ""},
		{"listBins", `{"size":{"w":1,"h":2}}`, "GET /bins?size%5Bw%5D=1&size%5Bh%5D=2", "", ""},
		{"listBins", `{"flat":{"w":1,"h":2}}`, "GET /bins?flat=w,1,h,2", "", ""},
		{"listBins", `{"where":{"w":1}}`, "GET /bins?where=%7B%22w%22%3A1%7D", "", ""},
		{"listBins", `{"page_after":7}`, "GET /bins?page%5Bafter%5D=7", "", ""},
		{"listBins", `{"q":"a&b=c d","limit":null}`, "GET /bins?q=a%26b%3Dc%20d", "", ""},
		{"getShelf", `{"simple":["tan","jade"],"label":["tan","jade"],"matrix":{"w":1,"h":2}}`, "GET /shelves/tan,jade/.tan.jade/;w=1;h=2", "", ""},
		{"getFile", `{"name":"q1/a b?x#y"}`, "GET /files/q1%2Fa%20b%3Fx%23y", "", ""},
		{"deleteBin", `{"code":"100%"}`, "DELETE /bins/100%25", "", ""},
		{"putBin", `{"code":"A","query_code":"B","body_code":"C"}`, "PUT /bins/A?code=B", "application/json", `{"code":"C"}`},
		{"putBin", `{"code":"A","memo":null}`, "PUT /bins/A", "application/json", `{"memo":null}`},
		{"count", `{"n":48000000,"q":48000000,"b":48000000}`, "POST /counts/48000000?q=48000000", "application/json", `{"b":48000000}`},
		{"count", `{"n":9007199254740993,"q":9007199254740993,"b":9007199254740993}`, "POST /counts/9007199254740993?q=9007199254740993", "application/json", `{"b":9007199254740993}`},
		{"createFolder", folder, "POST /folders", "application/json", folder},
		{"createOrder", `{"sku":"s","qty":2,"pay":{"iban":"NL"}}`, "POST /orders", "application/json", `{"pay":{"iban":"NL"},"qty":2,"sku":"s"}`},
		{"addScores", `{"body":[4,9]}`, "POST /scores", "application/json", `[4,9]`},
		{"sendForm", `{"to":"a&b","n":2}`, "POST /messages", "application/x-www-form-urlencoded", "n=2&to=a%26b"},
		{"addNote", `{"body":"say \"hi\"\n"}`, "POST /notes", "text/plain", "say \"hi\"\n"},
		{"putScan", `{"body":{"base64":"iVBORw=="}}`, "PUT /notes", "application/octet-stream", "\x89PNG"},
	} {
		g.call(t, c.tool, c.arguments).Text(t)
		got := api.takeOne(t)
		contract.WantEqual(t, c.arguments, []string{got.Method + " " + got.RequestURI, got.Header.Get("Content-Type"), got.body}, []string{c.line, c.contentType, c.body})
	}

	g.call(t, "listBins", `{"X-Hues":["tan","jade"],"X-Size":{"w":1,"h":2},"aisle":4}`).Text(t)
	header := api.takeOne(t).Header
	contract.WantEqual(t, "headers", []string{header.Get("X-Hues"), header.Get("X-Size"), header.Get("Cookie")}, []string{"tan,jade", "w=1,h=2", "aisle=4"})

	g.call(t, "sendParts", `{"to":"a&b","n":2,"size":{"w":1},"scan":{"filename":"a.png","base64":"iVBORw=="}}`).Text(t)
	contract.WantEqual(t, "parts", partsOf(t, api.takeOne(t)), []string{"n|||2", "scan|a.png|image/png|\x89PNG", `size||application/json|{"w":1}`, "to|||a&b"})

	for _, c := range []struct{ tool, arguments, fault string }{
		{"getFile", `{"name":".."}`, "name"},
		{"getFile", `{"name":""}`, "name"},
		{"createOrder", `{"qty":2}`, "sku"},
		{"createOrder", `{"sku":"s","qty":0}`, "qty"},
		{"putBin", `{"code":"A","id":7}`, "unknown argument"},
	} {
		wantContains(t, g.call(t, c.tool, c.arguments).ErrorText(t), c.fault)
	}
	contract.WantEqual(t, "requests for refused calls", len(api.take()), 0)
}

// partsOf returns each part as name|filename|type|content.
func partsOf(t *testing.T, request seen) []string {
	t.Helper()
	_, parameters, err := mime.ParseMediaType(request.Header.Get("Content-Type"))
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for reader := multipart.NewReader(strings.NewReader(request.body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if err != nil {
			return parts
		}
		content, _ := io.ReadAll(part) // from memory
		parts = append(parts, fmt.Sprintf("%s|%s|%s|%s", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), content))
	}
}

func TestSwaggerListsInAMultipartForm(t *testing.T) {
	api := startAPI(t, nil)
	g := serveDocument(t, testenv.WriteFile(t, "api.yaml", `swagger: "2.0"
paths: {/a: {post: {operationId: send, consumes: [multipart/form-data], parameters: [
  {name: commas, in: formData, type: array}, {name: each, in: formData, type: array, collectionFormat: multi}]}}}`), "--upstream", api.URL, "--methods=POST")
	g.call(t, "send", `{"commas":["a b",2],"each":[1,2]}`).Text(t)
	contract.WantEqual(t, "parts", partsOf(t, api.takeOne(t)), []string{"commas|||a b,2", "each|||1", "each|||2"})
}

func TestTheBaseURLAndThePathAreJoined(t *testing.T) {
	api := startAPI(t, nil)
	for base, want := range map[string]string{"/v3": "/v3/bins", "/v3/": "/v3/bins", "": "/bins"} {
		serveDocument(t, warehouse, "--upstream", api.URL+base).call(t, "listBins", `{}`).Text(t)
		contract.WantEqual(t, "path", api.takeOne(t).RequestURI, want)
	}
}

func TestTheAPISeesItsOwnTokenAndNothingOfTheCallers(t *testing.T) {
	api := startAPI(t, nil)
	g := serveDocument(t, warehouse, "--upstream", api.URL, "--header", "Authorization: Bearer the-apis-own")
	g.WithHeader("Cookie", "session=mine").WithHeader("X-Mine", "mine").Tool(t, "listBins", nil).Text(t)
	header := api.takeOne(t).Header
	contract.WantEqual(t, "Authorization", header.Values("Authorization"), []string{"Bearer the-apis-own"})
	if all := fmt.Sprint(header); strings.Contains(all, "mine") || strings.Contains(all, g.Token) {
		t.Errorf("the API got %s", all)
	}
	if strings.Contains(g.server.Stderr.String(), "the-apis-own") || strings.Contains(g.server.Stderr.String(), g.Token) {
		t.Error("a credential is in the log")
	}
	g.WithToken("").RPC(t, "tools/list", nil).WantStatus(t, http.StatusUnauthorized)
}

func TestNothingWritesUntilSomeoneSaysSo(t *testing.T) {
	contract.WantEqual(t, "tools", namesOf(serveDocument(t, warehouse, "--upstream", noAPI).tools(t)), []string{"listBins", "getFile", "getShelf"})

	hints := map[string]string{}
	for _, tool := range serveDocument(t, warehouse, "--upstream", noAPI, "--methods=get,put,delete", "--tags=bins").tools(t) {
		hints[tool.Name] = fmt.Sprint(tool.Annotations["readOnlyHint"], tool.Annotations["destructiveHint"] == true)
	}
	contract.WantEqual(t, "read-only and destructive", hints, map[string]string{"listBins": "true false", "putBin": "false true", "deleteBin": "false true"})
}
