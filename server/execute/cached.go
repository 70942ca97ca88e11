package execute

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/cache"
)

// cached runs a tool through the cache. Entries hold what the tool gave before a view narrows it.
func (r *run) cached(ctx context.Context, tool *catalog.Tool) (Result, *Error) {
	entry, cause := r.Cache.Get(ctx, r.cacheKey(tool), tool.CacheTTL, func(ctx context.Context) ([]byte, error) {
		result, err := r.tool(ctx, tool)
		defer result.Release()
		if err != nil {
			return nil, err
		}
		return encodeEntry(&result), nil
	})
	if err, ours := errors.AsType[*Error](cause); ours {
		return Result{}, err
	} else if cause != nil {
		return Result{}, failedf("the result was not waited for: %v", cause)
	}
	result := decodeEntry(entry)
	result.Tool = tool
	return result, nil
}

func (r *run) cacheKey(tool *catalog.Tool) cache.Key {
	caller := r.call.Caller
	uri := append(append(make([]byte, 0, 128), "/tools/"...), tool.Name...)
	if tool.Resource != nil {
		uri = append(uri[:0], tool.Resource.URI...)
	}
	arguments := rawjson.Sorted(r.args.JSON())
	for name, value := range arguments.Members() {
		uri = appendQuery(uri, &catalog.Parameter{Name: string(name), Style: "deepObject"}, value)
	}
	scope := caller.Principal + "\n" + r.call.Account.Name
	for _, header := range caller.Forwarded {
		scope += "\n" + header.Name + ": " + header.Value
	}
	// The URI is for people and patterns; only the JSON tells 1 from "1". Today's
	// date stands for all that the date helpers resolve.
	variant := strings.Join([]string{r.Version, tool.Name, caller.RoleList, r.Catalog.Now().Format(time.DateOnly), string(arguments)}, "\n")
	return cache.Key{Account: caller.Account, Scope: scope, URI: string(uri), Variant: variant}
}

// A JSON result is stored as it is. Any other starts with a byte that JSON
// cannot, its form, and a line with its media type.
func encodeEntry(result *Result) []byte {
	if result.Form == JSON {
		return slices.Clone(result.Body)
	}
	return slices.Concat([]byte{byte(result.Form)}, []byte(result.MediaType+"\n"), result.Body)
}

func decodeEntry(entry []byte) Result {
	if len(entry) == 0 || Form(entry[0]) > Relayed {
		return Result{Body: entry}
	}
	mediaType, body, _ := bytes.Cut(entry[1:], []byte("\n"))
	return Result{Form: Form(entry[0]), MediaType: string(mediaType), Body: body}
}
