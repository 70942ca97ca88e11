// Package federation is Postern as an MCP client: it lists what other MCP
// servers offer and relays calls to them, in whichever era each speaks.
package federation

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/internal/wire"
	"github.com/postern-mcp/postern/server/upstream"
)

// Server is one federated MCP server.
type Server struct {
	client *upstream.Client
	peers  *Peers
	// modern is the era that the last probe found.
	modern   atomic.Bool
	sessions *lru.Cache[string, session]
	opening  singleflight.Group
	// Replicas share upstream sessions, so their request ids must differ.
	idPrefix string
	lastID   atomic.Uint64
	// stale asks Watch to look again before its time.
	stale chan struct{}
}

// NewServer prepares the client of one upstream. It does no I/O: until its first
// probe it assumes the era given.
func NewServer(client *upstream.Client, peers *Peers, modern bool) *Server {
	sessions, _ := lru.New[string, session](10_000) // fails only for a size below one
	s := &Server{client: client, peers: peers, sessions: sessions, idPrefix: `"` + rand.Text()[:8] + "-", stale: make(chan struct{}, 1)}
	s.modern.Store(modern)
	return s
}

// IsModern reports the era that the server was last found to speak.
func (s *Server) IsModern() bool { return s.modern.Load() }

func (s *Server) newID() rawjson.Value {
	return append(strconv.AppendUint(append(make([]byte, 0, 24), s.idPrefix...), s.lastID.Add(1), 36), '"')
}

// sender is on whose behalf a message goes. The zero sender is the gateway itself.
type sender struct {
	caller             *upstream.Identity
	account, requestID string
	// owner names whose upstream session is used.
	owner string
}

// request is a JSON-RPC request on its way up.
type request struct {
	sender
	id              rawjson.Value
	method, subject string
	// params has no _meta yet.
	params  rawjson.Value
	headers []catalog.HeaderArgument
	// These are sent if they are set. The last two exist only in the modern era.
	progressToken, capabilities, logLevel rawjson.Value
	// notify, if set, is given the notifications that precede the result.
	notify func(method []byte, params rawjson.Value)
}

// answer is an upstream's reply. It has a result, a failure, or with a status other than 200 perhaps neither.
type answer struct {
	*upstream.Response
	result, failure rawjson.Value
	// members are those of result.
	members []catalog.Member
}

func (a answer) code() int {
	code, _ := strconv.Atoi(string(a.failure.Get("code")))
	return code
}

const clientInfo = `{"name":"postern","version":"1"}`

func (r *request) encode(modern bool) []byte {
	body := append(make([]byte, 0, len(r.params)+384), `{"jsonrpc":"2.0","id":`...)
	body = rawjson.AppendText(append(body, r.id...), "method", r.method)
	body = append(append(body, `,"params":`...), r.params[:len(r.params)-1]...)
	if !modern && r.progressToken == nil {
		return append(body, '}', '}')
	}
	body = rawjson.AppendMember(append(rawjson.AppendComma(body), `"_meta":{`...), "progressToken", r.progressToken)
	if modern {
		body = rawjson.AppendText(body, wire.MetaVersion, catalog.Modern.String())
		body = append(body, `,"`+wire.MetaClientInfo+`":`+clientInfo+`,"`+wire.MetaCapabilities+`":`...)
		if body = append(body, r.capabilities...); r.capabilities == nil {
			body = append(body, '{', '}')
		}
		body = rawjson.AppendMember(body, wire.MetaLogLevel, r.logLevel)
	}
	return append(body, "}}}"...)
}

// sendModern needs no session.
func (s *Server) sendModern(ctx context.Context, r *request) (answer, error) {
	headers := append(make([]upstream.Header, 0, 4),
		upstream.Header{Name: wire.HeaderVersion, Value: catalog.Modern.String()}, upstream.Header{Name: wire.HeaderMethod, Value: r.method})
	if r.subject != "" {
		headers = append(headers, upstream.Header{Name: wire.HeaderName, Value: wire.EncodeHeader(r.subject)})
	}
	for _, mirrored := range r.headers {
		if value := mirrored.In(r.params.Get("arguments")); !value.IsNothing() {
			headers = append(headers, upstream.Header{Name: mirrored.Header, Value: wire.EncodeHeader(string(value.Text()))})
		}
	}
	return s.exchange(ctx, r, r.encode(true), headers)
}

func (s *Server) post(ctx context.Context, from sender, body []byte, headers []upstream.Header, repeatable bool) (*upstream.Response, error) {
	return s.client.Do(ctx, &upstream.Request{
		Method: http.MethodPost, Target: []byte(cmp.Or(s.client.URL.EscapedPath(), "/")), ContentType: "application/json", Body: body,
		Headers: append(headers, upstream.Header{Name: "Accept", Value: "application/json, text/event-stream"}),
		Caller:  from.caller, Account: from.account, RequestID: from.requestID, Stream: true, Repeatable: repeatable,
	})
}

// tell sends a message that gets no reply. If it is lost, the next request shows that.
func (s *Server) tell(ctx context.Context, from sender, headers []upstream.Header, format string, args ...any) {
	if response, err := s.post(ctx, from, fmt.Appendf(nil, format, args...), headers, true); err == nil {
		response.Release()
	}
}

var errNotMCP = errors.New("did not answer in JSON-RPC; is its URL an MCP endpoint?")

// exchange sends a request and reads its answer, from JSON or from an event stream.
func (s *Server) exchange(ctx context.Context, r *request, body []byte, headers []upstream.Header) (answer, error) {
	response, err := s.post(ctx, r.sender, body, headers, r.method != "tools/call")
	if err != nil {
		return answer{}, err
	}
	a := answer{Response: response}
	handle := func(data []byte) (last bool) {
		m := readMessage(data)
		switch {
		case m.method == nil:
			if string(m.id) == string(r.id) || m.id.IsNothing() && m.failure != nil {
				a.result, a.members, a.failure = m.result, m.members, m.failure
			}
		case m.id != nil:
			if err = s.decline(ctx, r.sender, headers, m); err != nil {
				return true
			}
		case r.notify != nil:
			r.notify(m.method.Text(), m.params)
		}
		return a.result != nil || a.failure != nil
	}
	if response.IsEventStream() {
		if broken := response.Events(ctx, handle); broken != nil {
			err = broken
		}
	} else if !handle(rawjson.Trim(response.Body)) && response.Status/100 == 2 {
		err = errNotMCP
	}
	if err != nil {
		response.Release()
		return answer{}, err
	}
	return a, nil
}

// decline answers a legacy server's own request. The caller's reply to it
// could reach any replica, so none but ping is served.
func (s *Server) decline(ctx context.Context, from sender, headers []upstream.Header, m message) error {
	outcome := `"error":{"code":-32601,"message":"the gateway does not relay requests of legacy servers"}`
	if string(m.method.Text()) == "ping" {
		outcome = `"result":{}`
	} else if !slices.ContainsFunc(headers, func(h upstream.Header) bool { return h.Name == wire.HeaderSession }) {
		// Without a session the refusal would not find the call, which would wait for it until the timeout.
		return fmt.Errorf("sent the request %.40s, and the gateway does not relay requests of legacy servers", m.method)
	}
	s.tell(ctx, from, headers, `{"jsonrpc":"2.0","id":%s,%s}`, m.id, outcome)
	return nil
}

type message struct {
	id, method, params, result, failure rawjson.Value
	members                             []catalog.Member
}

// readMessage gives an empty message for anything but a JSON object.
func readMessage(data rawjson.Value) (m message) {
	if !utf8.Valid(data) {
		return m
	}
	// A result may be large, so it is read once.
	members := make([]catalog.Member, 0, 4)
	collect := func(name []byte, value rawjson.Value) {
		members = append(members, catalog.Member{Name: string(name), Value: value})
	}
	for name, value := range data.MembersOpening("result", collect) {
		switch string(name) {
		case "id":
			m.id = value
		case "method":
			m.method = value
		case "params":
			m.params = value
		case "result":
			if value.Is(rawjson.Object) {
				m.result, m.members, members = value, members, nil
			}
		case "error":
			if value.Is(rawjson.Object) {
				m.failure = value
			}
		}
	}
	return m
}
