package execute

import (
	"context"

	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/expr"
	"github.com/postern-mcp/postern/internal/rawjson"
)

// shape gives a successful reply the spec's shape.
func (r *run) shape(ctx context.Context, from *catalog.Upstream, result *Result, shape *catalog.Shape) (err *Error) {
	switch {
	case shape.Program != nil:
		var input any
		if input, _, err = r.decode(ctx, from, result); err == nil {
			err = r.compute(ctx, result, shape, input, r.vars())
		}
	case shape.NeedsJSON() && result.Form != Empty:
		if cause := result.narrow(shape); cause != nil {
			err = r.unusable(from, "sent a reply that is %v", cause)
		}
	}
	if err != nil {
		err.MayHaveRun, err.DidRun = false, isWrite(ctx)
	}
	return err
}

// decode gives a reply to jq: JSON as a tree, other text as a string, no body as null.
// counted is what makeRoom took for it.
func (r *run) decode(ctx context.Context, from *catalog.Upstream, result *Result) (value any, counted int, err *Error) {
	if counted, err = r.makeRoom(ctx, result.Body, result.Response); err != nil || result.Form == Empty {
		return nil, counted, err
	}
	tree, cause := rawjson.Value(rawjson.Trim(result.Body)).Decode()
	switch {
	case cause == nil:
		return tree, counted, nil
	case result.Form == Text:
		return string(result.Body), counted, nil
	}
	return nil, counted, r.unusable(from, "sent a reply that is %v", cause)
}

// compute makes the result from a tree.
func (r *run) compute(ctx context.Context, result *Result, shape *catalog.Shape, input any, vars expr.Vars) *Error {
	output := input
	if shape.Program != nil {
		var err *Error
		if output, err = r.evaluate(ctx, shape.Program, input, vars); err != nil {
			return err
		}
	}
	result.Form, result.Body = JSON, expr.Encode(output)
	if err := result.narrow(shape); err != nil {
		return failedf("fields cannot be applied: the computed result is %v", err)
	}
	return nil
}

// narrow applies fields, omit and wrap, in one pass over the raw JSON.
func (r *Result) narrow(shape *catalog.Shape) error {
	if shape.Filter == nil && shape.Wrap == "" {
		return nil
	}
	body, form := rawjson.Trim(r.Body), r.Form
	r.Form = JSON
	return r.rewrite(func(dst []byte) (_ []byte, err error) {
		if shape.Wrap != "" {
			dst = rawjson.AppendName(append(dst, '{'), shape.Wrap)
		}
		if shape.Filter != nil {
			dst, err = shape.Filter.Append(dst, body)
		} else if err = rawjson.Check(body); err != nil && form == Text {
			dst, err = rawjson.AppendQuoted(dst, r.Body), nil
		} else {
			dst = append(dst, body...)
		}
		if shape.Wrap != "" {
			dst = append(dst, '}')
		}
		return dst, err
	})
}
