package server

import (
	"context"
	"net"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/postern-mcp/postern/internal/quickconn"
)

// httpBuffer is how much of a reply net/http sends by itself, ahead of the rest.
const httpBuffer = 4096

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// joiningWriter lets a longer reply leave in one piece, since each piece costs a sixth of a call.
type joiningWriter struct{ context *gin.Context }

func (w joiningWriter) Header() http.Header         { return w.context.Writer.Header() }
func (w joiningWriter) WriteHeader(status int)      { w.context.Writer.WriteHeader(status) }
func (w joiningWriter) Unwrap() http.ResponseWriter { return w.context.Writer }

func (w joiningWriter) Write(body []byte) (int, error) {
	if request := w.context.Request; len(body) > httpBuffer && request.Method != http.MethodHead {
		conn, _ := request.Context().Value(connKey{}).(net.Conn)
		quickconn.Expect(conn, len(body))
	}
	return w.context.Writer.Write(body)
}
