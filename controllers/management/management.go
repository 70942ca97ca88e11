// Package management is the HTTP API with which a product's own web app manages
// its customers' keys and accounts. openapi.yaml describes it.
package management

import (
	"crypto/subtle"
	_ "embed"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/internal/keys"
)

//go:embed openapi.yaml
var document []byte

const accountPath = "/v1/namespaces/{namespace}/gateways/{gateway}/accounts/{account}"

// API needs no leader: it changes only specs, and waits for the leader's verdict.
type API struct {
	// Client reads from the cache, so that guessing tokens costs the API server nothing.
	Client client.Client
	// Live reads what an earlier call, perhaps to another replica, has just written.
	Live   client.Reader
	Logger logr.Logger
}

// call is a request whose token has been checked.
type call struct {
	*API
	*http.Request
	gateway *v1alpha1.MCPGateway
	token   *v1alpha1.ManagementToken
}

// Server serves the API at address.
func (api *API) Server(address string) *http.Server {
	routes := http.NewServeMux()
	for path, methods := range map[string]map[string]http.HandlerFunc{
		"/openapi.yaml":             {http.MethodGet: serveDocument},
		accountPath:                 {http.MethodGet: guarded(api, (*call).getAccount), http.MethodPut: guarded(api, (*call).putAccount)},
		accountPath + "/pause":      {http.MethodPost: guarded(api, (*call).pause)},
		accountPath + "/resume":     {http.MethodPost: guarded(api, (*call).resume)},
		accountPath + "/keys":       {http.MethodGet: guarded(api, (*call).listKeys), http.MethodPost: guarded(api, (*call).createKey)},
		accountPath + "/keys/{key}": {http.MethodDelete: guarded(api, (*call).revokeKey)},
	} {
		for method, handler := range methods {
			routes.Handle(method+" "+path, handler)
		}
		allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
		routes.HandleFunc(path, func(response http.ResponseWriter, _ *http.Request) {
			response.Header().Set("Allow", allowed)
			reply(response, http.StatusMethodNotAllowed, refuse(http.StatusMethodNotAllowed, "MethodNotAllowed", "this path takes %s", allowed))
		})
	}
	routes.HandleFunc("/", func(response http.ResponseWriter, _ *http.Request) {
		reply(response, http.StatusNotFound, refuse(http.StatusNotFound, "NotFound", "there is no such path; /openapi.yaml lists them"))
	})
	return &http.Server{
		Addr:           address,
		Handler:        http.MaxBytesHandler(routes, maxBodyBytes),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   3 * keyadmin.Patience,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 16 << 10,
	}
}

func serveDocument(response http.ResponseWriter, _ *http.Request) {
	response.Header().Set("Content-Type", "application/yaml")
	_, _ = response.Write(document)
}

// guarded runs operation for a known token, and logs whatever may have changed something.
func guarded[T any](api *API, operation func(*call) (status int, body T, err error)) http.HandlerFunc {
	return func(response http.ResponseWriter, request *http.Request) {
		c := api.authenticate(request)
		if c == nil {
			response.Header().Set("WWW-Authenticate", "Bearer")
			reply(response, http.StatusUnauthorized, refuse(http.StatusUnauthorized, "Unauthorized", "send one of this gateway's management tokens as a Bearer token"))
			return
		}
		status, body, err := operation(c)
		if err != nil {
			refused := asRefusal(err)
			status = refused.status
			reply(response, status, refused)
		} else {
			reply(response, status, body)
		}
		if request.Method != http.MethodGet || err != nil {
			api.Logger.Info("management call", "method", request.Method, "path", request.URL.Path, "token", c.token.Name, "status", status, "error", err)
		}
	}
}

// authenticate answers alike for a wrong token and a gateway that does not exist.
func (api *API) authenticate(request *http.Request) *call {
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil
	}
	var gateway v1alpha1.MCPGateway
	name := client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("gateway")}
	if api.Client.Get(request.Context(), name, &gateway, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	hash := []byte(keys.Hash(token))
	for _, known := range gateway.Spec.Management.Tokens {
		if subtle.ConstantTimeCompare(hash, []byte(strings.ToLower(string(known.TokenHash)))) == 1 {
			return &call{API: api, Request: request, gateway: &gateway, token: &known}
		}
	}
	return nil
}
