// Package audit writes the audit trail: one JSON line for each event.
package audit

import (
	"io"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/postern-mcp/postern/internal/rawjson"
)

// Outcomes of an event.
const (
	OK     = "ok"
	Failed = "error"
	Denied = "denied"
	// Unknown means that the upstream may have acted, though no reply says so.
	Unknown = "unknown"
)

// Event is one line. Empty fields are left out.
type Event struct {
	Action, Outcome       string
	Account, Key, Subject string
	Address, RequestID    string
	Tool, Agent           string
	// Reason says why a request was refused.
	Reason string
	// Arguments is an object of those that the spec names.
	Arguments rawjson.Value
}

// Of the refusals for one reason, only the first in each period are listed.
const (
	floodPeriod = 10 * time.Second
	floodLines  = 20
)

// Log writes events in the order given, each before its request is answered.
type Log struct {
	out    io.Writer
	logger *slog.Logger

	mu       sync.Mutex
	line     []byte
	refusals map[string]int // in this period, by reason
	failing  bool
}

// New writes to out, and tells logger if it cannot.
func New(out io.Writer, logger *slog.Logger) *Log {
	return &Log{out: out, logger: logger, refusals: map[string]int{}}
}

// Write writes one event.
func (l *Log) Write(event *Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write(event, 0)
}

// Refusal writes a refusal that anyone can provoke without limit, or only counts it in a flood.
func (l *Log) Refusal(event *Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.refusals) == 0 {
		time.AfterFunc(floodPeriod, l.Flush)
	}
	if l.refusals[event.Reason]++; l.refusals[event.Reason] <= floodLines {
		l.write(event, 0)
	}
}

// Flush ends the period, with one line for each reason whose refusals were not all listed.
func (l *Log) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for reason, count := range l.refusals {
		if count > floodLines {
			l.write(&Event{Action: "refusal", Outcome: Denied, Reason: reason}, count-floodLines)
		}
	}
	clear(l.refusals)
}

func (l *Log) write(event *Event, unlisted int) {
	line := time.Now().UTC().AppendFormat(append(l.line[:0], `{"time":"`...), time.RFC3339Nano)
	line = append(line, '"')
	for _, member := range [...]struct{ name, text string }{
		{"action", event.Action}, {"outcome", event.Outcome}, {"account", event.Account}, {"key", event.Key}, {"subject", event.Subject},
		{"address", event.Address}, {"tool", event.Tool}, {"agent", event.Agent}, {"reason", event.Reason}, {"requestId", event.RequestID},
	} {
		line = rawjson.AppendText(line, member.name, member.text)
	}
	if unlisted > 0 {
		line = strconv.AppendInt(rawjson.AppendName(line, "count"), int64(unlisted), 10)
	}
	l.line = append(rawjson.AppendMember(line, "arguments", rawjson.Compact(event.Arguments)), '}', '\n')
	_, err := l.out.Write(l.line)
	if err != nil && !l.failing {
		l.logger.Error("audit lines are being lost", "error", err)
	}
	l.failing = err != nil
}
