package mcp

import (
	"context"
	"fmt"
	"net/http"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// MayBatch reports whether a POST with this header could count as several requests.
func (h *Handler) MayBatch(header http.Header) bool {
	revision, _ := (&exchange{Handler: h, header: header}).legacyRevision()
	return h.catalog.MaxBatchSize > 0 && revision == catalog.Rev20250326
}

// Count is how many requests the body of such a POST holds. One that Serve will refuse is one.
func (h *Handler) Count(body []byte) int {
	if !rawjson.Value(rawjson.Trim(body)).Is(rawjson.Array) {
		return 1
	}
	batch, err := rawjson.Parse(body)
	if size := sizeOf(batch); err == nil && size > 0 && size <= h.catalog.MaxBatchSize {
		return size
	}
	return 1
}

func sizeOf(batch rawjson.Value) (size int) {
	for range batch.Items() {
		size++
	}
	return size
}

func (x *exchange) answerBatch(ctx context.Context, batch rawjson.Value) (status int) {
	switch size := sizeOf(batch); {
	case x.catalog.MaxBatchSize == 0:
		return x.refuse(invalidRequest("send one JSON-RPC object; this server takes no batches"))
	case !x.MayBatch(x.header):
		return x.refuse(invalidRequest("send one JSON-RPC object; only revision 2025-03-26 has batches"))
	case size == 0 || size > x.catalog.MaxBatchSize:
		return x.refuse(invalidRequest(fmt.Sprintf("a batch holds 1 to %d messages, not %d", x.catalog.MaxBatchSize, size)))
	}
	x.out = append(x.out, '[')
	for item := range batch.Items() {
		before := len(x.out)
		x.out = rawjson.AppendComma(x.out)
		if x.answer(ctx, item, true) == http.StatusAccepted {
			x.out = x.out[:before]
		}
	}
	if len(x.out) == 1 {
		x.out = x.out[:0]
		return http.StatusAccepted
	}
	x.out = append(x.out, ']')
	return http.StatusOK
}
