package upstream

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/postern-mcp/postern/server/buffer"
)

// maxStreamTimeouts bounds a stream whose events keep renewing the upstream's timeout.
const maxStreamTimeouts = 20

// Events hands the data of each server-sent message to handle, until that reports
// that it was the last. The data of that one stays valid, as Body.
func (r *Response) Events(ctx context.Context, handle func(data []byte) (last bool)) error {
	lines, split := bufio.NewScanner(r.stream), eventLines()
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if err := r.reserveFor(len(r.buffer.B)+len(data), r.client.MaxResponseBytes); err != nil {
			return 0, nil, err
		}
		return split(data, atEOF)
	})
	scratch := buffer.Get(8 << 10)
	defer scratch.Release()
	lines.Buffer(scratch.B, r.client.MaxResponseBytes)
	giveUp := time.Now().Add(maxStreamTimeouts * r.client.Timeout)
	for data, isMessage := r.buffer, true; lines.Scan(); {
		if kind, isKind := bytes.CutPrefix(lines.Bytes(), []byte("event:")); isKind {
			kind = bytes.TrimSpace(kind)
			isMessage = len(kind) == 0 || string(kind) == "message"
		}
		if text, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			data.Grow(len(text) + 1)
			if data.B = append(append(data.B, text...), '\n'); len(data.B) > r.client.MaxResponseBytes {
				return tooLarge(r.client.MaxResponseBytes)
			}
		}
		if len(lines.Bytes()) > 0 {
			continue
		}
		if !isMessage || len(data.B) == 0 {
			data.B, isMessage = data.B[:0], true
			continue
		}
		if r.Body = bytes.TrimSpace(data.B); len(r.Body) > 0 && handle(r.Body) {
			r.reserved.shrink(int64(len(r.Body)))
			r.keepConnection()
			return nil
		}
		data.B = data.B[:0]
		if renewed := time.Now().Add(r.client.Timeout); renewed.Before(giveUp) {
			r.link.socket.moveDeadline(renewed)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return tooLarge(r.client.MaxResponseBytes)
	}
	return r.client.explain(ctx, cmp.Or(lines.Err(), io.ErrUnexpectedEOF), true)
}

// keepConnection waits a moment for the end of a stream, which normally follows its last event at once.
func (r *Response) keepConnection() {
	r.link.socket.moveDeadline(time.Now().Add(grace))
	_, err := io.Copy(io.Discard, r.stream)
	r.finish(err == nil && r.leavesConnectionClean())
	r.finish = nil
}

// eventLines splits at LF, CRLF or a lone CR, and drops a leading byte order mark, as the standard asks.
func eventLines() bufio.SplitFunc {
	first, afterCR := true, false
	// searched keeps a long line from being read again for each piece that arrives.
	var searched int
	return func(data []byte, _ bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		from := max(start, searched)
		line, _, ended := bytes.Cut(data[from:], []byte("\n"))
		line, _, afterCRNow := bytes.Cut(line, []byte("\r"))
		end := from + len(line)
		if searched = end; !ended && !afterCRNow {
			return 0, nil, nil
		}
		if line = data[start:end]; first {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		first, afterCR, searched = false, afterCRNow, 0
		return end + 1, line, nil
	}
}
