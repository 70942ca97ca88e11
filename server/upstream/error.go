package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"github.com/valyala/fasthttp"
)

// ErrorKind sorts failures by what a caller can do about them.
type ErrorKind uint8

// The kinds of failure.
const (
	Failed ErrorKind = iota
	TimedOut
	// Busy means that too many requests are open already.
	Busy
	// Abandoned means that the caller's context ended.
	Abandoned
	// NoCredential means that the caller's account has none for this upstream.
	NoCredential
)

// Error is a request that got no usable reply.
type Error struct {
	Kind ErrorKind
	// Message continues the sentence "the upstream …". It names no address or credential.
	Message string
	// MayHaveRun is set if the upstream may have acted on the request.
	MayHaveRun bool
}

func (e *Error) Error() string { return e.Message }

var errBusy = &Error{Kind: Busy, Message: "has too many requests open; try again in a second"}

// explain words a network or protocol error. The original is dropped: it names
// addresses, and may quote a reply.
func (c *Client) explain(ctx context.Context, err error, sent bool) *Error {
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	fault := &Error{MayHaveRun: sent}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknownName := errors.AsType[*net.DNSError](err)
	_, hugeHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch network, _ := errors.AsType[*net.OpError](err); {
	case ctx.Err() != nil:
		fault.Kind, fault.Message = Abandoned, "was not waited for: "+context.Cause(ctx).Error()
	case errors.Is(err, fasthttp.ErrNoFreeConns):
		return errBusy
	case unknownName:
		fault.Message = "has a host name that does not resolve"
	case errors.Is(err, fasthttp.ErrTimeout), errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		fault.Kind, fault.Message = TimedOut, fmt.Sprintf("did not answer within %s", c.Timeout)
	case badCertificate:
		fault.Message = "has a TLS certificate that is not trusted, has expired, or is for another name"
	case network != nil && network.Op == "remote error":
		fault.Message = fmt.Sprintf("refused the connection (%v)", network.Err)
	case errors.Is(err, syscall.ECONNREFUSED):
		fault.Message = "refused the connection"
	case !sent:
		fault.Message = "could not be reached"
	case hugeHeader:
		fault.Message = fmt.Sprintf("sent more than %d KiB of headers", readBufferSize>>10)
	default:
		fault.Message = "closed the connection early or did not answer in HTTP"
	}
	return fault
}
