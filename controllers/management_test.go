package controllers_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

// webApp calls the management API of the gateway shop, and checks each reply against the API's own document.
type webApp struct {
	*world
	token    string
	document routers.Router
}

func newWebApp(t *testing.T) webApp {
	w := newWorld(t)
	w.managementAddress = testenv.FreeAddress(t)
	w.start()
	tokens := "management: {tokens: [{name: web, tokenHash: '%s', grantableRoles: [reader]}]}"
	w.apply("MCPGateway", "other", fmt.Sprintf(tokens, keys.Hash("other's")))
	w.shop(plainUpstream, tools("orders"), "auth: {apiKeys: {prefix: shop_}}", fmt.Sprintf(tokens, keys.Hash("shop's")))
	awaitReason[v1alpha1.MCPGateway](w, "shop", "Progressing")

	response, err := http.Get("http://" + w.managementAddress + "/openapi.yaml")
	testenv.Check(w, err)
	defer response.Body.Close()
	document, err := openapi3.NewLoader().LoadFromIoReader(response.Body)
	testenv.Check(w, err)
	router, err := legacy.NewRouter(document)
	testenv.Check(w, err)
	return webApp{w, "shop's", router}
}

// send returns a status of 0 after a failure, since it also runs beside the test's goroutine.
func (app webApp) send(method, path, body string) (int, string) {
	url := "http://" + app.managementAddress + "/v1/namespaces/" + app.namespace + "/gateways/shop/accounts/" + path
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+app.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	route, parameters, err := app.document.FindRoute(request)
	if err == nil {
		reply := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route},
			Status:                 response.StatusCode,
			Header:                 response.Header,
		}
		err = openapi3filter.ValidateResponse(app.Context(), reply.SetBodyBytes(text))
	}
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

func (app webApp) expect(status int, mention, method, path, body string) string {
	app.Helper()
	got, text := app.send(method, path, body)
	if got != status || !strings.Contains(text, mention) {
		app.Fatalf("%s %s: got %d %s, want %d with %q", method, path, got, text, status, mention)
	}
	return text
}

func TestAWebAppManagesItsCustomersKeys(t *testing.T) {
	app := newWebApp(t)
	app.expect(404, "acme", "POST", "acme/keys", "")
	app.expect(201, `"maxKeys":8`, "PUT", "acme", `{"externalID":"org-1"}`)
	app.expect(200, "org-1", "PUT", "acme", `{"externalID":"org-1"}`)
	app.expect(409, "AccountExists", "PUT", "acme", `{"externalID":"org-2"}`)

	var created struct{ Name, Key string }
	testenv.Check(app, json.Unmarshal([]byte(app.expect(201, `"key":"shop_`, "POST", "acme/keys", `{"roles":["reader"],"description":"CI"}`)), &created))
	testenv.Want(app, "working keys", strings.Join(app.working(), " "), created.Name)
	testenv.Want(app, "the hash", await[v1alpha1.ApiKey](app.world, created.Name).Spec.KeyHash, keys.Hash(created.Key))
	if listed := app.expect(200, `"description":"CI"`, "GET", "acme/keys", ""); strings.Contains(listed, created.Key) {
		t.Error("the list shows the key")
	}

	app.expect(200, `"paused":true`, "POST", "acme/pause", "")
	awaitReason[v1alpha1.Account](app.world, "acme", "Paused")
	app.expect(200, `"paused":false`, "POST", "acme/resume", "")
	app.expect(200, `"keys":1`, "GET", "acme", "")
	app.expect(200, "Revoked", "DELETE", "acme/keys/"+created.Name, "")
	testenv.Want(app, "working keys", len(app.working()), 0)

	app.expect(400, "rolls", "POST", "acme/keys", `{"rolls":[]}`)
	app.expect(400, "JSON", "POST", "acme/keys", `{"roles":`)
	app.expect(400, "past", "POST", "acme/keys", `{"expiresAt":"2001-01-01T00:00:00Z"}`)
	app.expect(400, "spec.subject", "POST", "acme/keys", `{"subject":"a\nb"}`)
	app.expect(400, "account", "PUT", "Acme_Inc", "")
	app.expect(413, "TooLarge", "POST", "acme/keys", `{"subject":"`+strings.Repeat("a", 20_000)+`"}`)
}

func TestNoAccountTakesAnothersID(t *testing.T) {
	app := newWebApp(t)
	app.expect(201, "", "PUT", "acme", "")
	app.expect(201, "", "PUT", "globex", `{"externalID":"org-1"}`)
	app.expect(409, "ExternalIDTaken", "PUT", "new", `{"externalID":"acme"}`)
	app.expect(409, "ExternalIDTaken", "PUT", "new", `{"externalID":"org-1"}`)
	app.expect(409, "ExternalIDTaken", "PUT", "org-1", "")
	app.expect(404, "", "GET", "new", "")
	app.expect(201, "", "PUT", "org-1", `{"externalID":"globex"}`)

	var racing sync.WaitGroup
	for i := range 10 {
		racing.Go(func() { app.send("PUT", fmt.Sprint("racer-", i), `{"externalID":"prize"}`) })
	}
	racing.Wait()
	var all v1alpha1.AccountList
	testenv.Check(app, app.List(t.Context(), &all, client.InNamespace(app.namespace)))
	if winners := len(all.Items) - 3; winners > 1 {
		t.Errorf("%d accounts share an ID", winners)
	}
}

func TestWrongMethodsAndPathsAreRefusedInJSON(t *testing.T) {
	app := newWebApp(t)
	account := "/v1/namespaces/" + app.namespace + "/gateways/shop/accounts/acme"
	for path, wanted := range map[string]string{account: "405 MethodNotAllowed GET, PUT", account + "/key": "404 NotFound ", "/": "404 NotFound "} {
		response, err := http.DefaultClient.Do(testenv.Must(http.NewRequest(http.MethodDelete, "http://"+app.managementAddress+path, nil)))
		testenv.Check(app, err)
		var refusal struct{ Reason string }
		testenv.Check(app, json.NewDecoder(response.Body).Decode(&refusal))
		testenv.Check(app, response.Body.Close())
		testenv.Want(app, path, fmt.Sprintf("%d %s %s", response.StatusCode, refusal.Reason, response.Header.Get("Allow")), wanted)
	}
}

func TestAManagementTokenIsBound(t *testing.T) {
	app := newWebApp(t)
	app.expect(201, "", "PUT", "acme", "")
	app.expect(201, "", "PUT", "globex", "")
	app.key("globex-ci", "globex")
	app.apply("ApiKey", "elsewhere", "accountRef: {name: acme}, gatewayRef: {name: other}")

	for _, token := range []string{"", "guess", "other's", string(keys.Hash("shop's"))} {
		webApp{app.world, token, app.document}.expect(401, "Unauthorized", "GET", "acme/keys", "")
	}
	app.expect(403, "admin", "POST", "acme/keys", `{"roles":["reader","admin"]}`)
	app.expect(200, `{"keys":[]}`, "GET", "acme/keys", "")
	app.expect(404, "NotFound", "DELETE", "acme/keys/elsewhere", "")
	app.expect(404, "NotFound", "DELETE", "acme/keys/globex-ci", "")
	app.expect(403, "SharedAccount", "POST", "acme/pause", "")
	app.awaitWorking("elsewhere globex-ci")
}

func TestTheNinthKeyIsAConflictInARace(t *testing.T) {
	app := newWebApp(t)
	app.expect(201, "", "PUT", "acme", "")
	statuses := make([]int, 20)
	var racing sync.WaitGroup
	for i := range statuses {
		racing.Go(func() { statuses[i], _ = app.send("POST", "acme/keys", "") })
	}
	racing.Wait()
	slices.Sort(statuses)
	testenv.Want(app, "statuses", fmt.Sprint(statuses), fmt.Sprint(slices.Concat(slices.Repeat([]int{201}, 8), slices.Repeat([]int{409}, 12))))
	var left v1alpha1.ApiKeyList
	testenv.Check(app, app.List(t.Context(), &left, client.InNamespace(app.namespace)))
	testenv.Want(app, "ApiKeys left", len(left.Items), 8)

	// A slot can be taken the moment that its key is revoked.
	for _, key := range left.Items {
		app.expect(200, "", "DELETE", "acme/keys/"+key.Name, "")
		app.expect(201, "", "POST", "acme/keys", "")
	}
}
