package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/server/mcp"
	"github.com/postern-mcp/postern/server/reply"
	"github.com/postern-mcp/postern/server/rest"
)

func init() { gin.SetMode(gin.ReleaseMode) }

// ServeHTTP serves the public port.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.draining.Load() {
		// Proxies let go of their connections now, rather than find them closed mid-request.
		w.Header().Set("Connection", "close")
	}
	current := s.serving()
	if current == nil {
		reply.RetryAfter(w, 0)
		reply.Error(w, http.StatusServiceUnavailable, "The server is starting.")
		return
	}
	defer s.recoverFrom(w)
	current.router.ServeHTTP(w, r)
}

// recoverFrom replaces gin's recovery, which logs the request's headers.
func (s *Server) recoverFrom(w http.ResponseWriter) {
	cause := recover()
	if err, _ := cause.(error); errors.Is(err, http.ErrAbortHandler) {
		panic(cause)
	}
	if cause != nil {
		s.Logger.Error("a request panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		reply.Error(w, http.StatusInternalServerError, "Internal error.")
	}
}

func (n *snapshot) newRouter() http.Handler {
	c := n.engine.Catalog
	router := gin.New()
	router.RedirectTrailingSlash, router.HandleMethodNotAllowed = false, true
	// An escaped slash stays within its segment, and a plus stays a plus.
	router.UseEscapedPath, router.UnescapePathValues = true, false
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	_ = router.SetTrustedProxies(c.Spec.Server.TrustedProxies) // the compiler has checked them
	router.Use(n.checkOrigin)
	router.NoRoute(func(g *gin.Context) {
		reply.Error(g.Writer, http.StatusNotFound, "Not found. The MCP endpoint is "+c.Path+".")
	})
	router.NoMethod(refuseMethod)

	n.addEndpoint(router, c.Path, c.View(""))
	for _, agent := range c.Agents {
		n.addEndpoint(router, c.Path+catalog.AgentsPath+agent.Name, c.View(agent.Name))
	}
	for _, tool := range c.Tools {
		if tool.REST != nil {
			n.addRoute(router, tool)
		}
	}
	n.addOpenAPI(router)
	n.addResourceMetadata(router)
	if path := c.Spec.Server.HealthPath; path != "" {
		router.GET(path, func(g *gin.Context) { reply.JSON(g.Writer, http.StatusOK, healthy) })
	}
	return router
}

func refuseMethod(g *gin.Context) {
	reply.Error(g.Writer, http.StatusMethodNotAllowed, "Method not allowed. Use "+g.Writer.Header().Get("Allow")+".")
}

func (n *snapshot) addEndpoint(router *gin.Engine, path string, view *catalog.View) {
	post := n.guarded("mcp", path, view, func(r *request) { n.mcp.Serve(joiningWriter{r.Context}, r.Request, &r.call, r.body) })
	get := func(g *gin.Context) {
		if mcp.WantsStream(g.Request) {
			g.Header("Allow", http.MethodPost)
			refuseMethod(g)
			return
		}
		n.mcp.Describe(g.Writer, g.Request)
	}
	for _, path := range []string{path, path + "/"} {
		router.POST(path, post)
		router.GET(path, get)
	}
}

func (n *snapshot) addRoute(router *gin.Engine, tool *catalog.Tool) {
	// gin wants one name for a wildcard in one place, whatever each route calls it.
	segments := strings.Split(tool.REST.Path, "/")
	for i, segment := range segments {
		if strings.HasPrefix(segment, "{") {
			segments[i] = ":" + strconv.Itoa(i)
		}
	}
	names := catalog.RouteArguments(tool.REST.Path)
	router.Handle(string(tool.REST.Method), strings.Join(segments, "/"), n.guarded("rest", tool.REST.Path, n.engine.Catalog.View(""), func(r *request) {
		inPath := make(catalog.Query, len(names))
		for i, name := range names {
			inPath[i].Name = name
			inPath[i].Value, _ = url.PathUnescape(r.Params[i].Value) // net/http has refused bad escapes
		}
		rest.Serve(joiningWriter{r.Context}, r.Request, n.engine, &r.call, tool, inPath, r.body)
	}))
}

func (n *snapshot) addOpenAPI(router *gin.Engine) {
	c := n.engine.Catalog
	forCaller := n.guarded("rest", c.Path+catalog.OpenAPIPath, c.View(""), func(r *request) { rest.Describe(r.Writer, c, r.call.Caller) })
	router.GET(c.Path+catalog.OpenAPIPath, func(g *gin.Context) {
		if g.GetHeader("Authorization") == "" && c.Spec.Auth.Anonymous == nil {
			rest.Describe(g.Writer, c, nil)
			return
		}
		forCaller(g)
	})
}
