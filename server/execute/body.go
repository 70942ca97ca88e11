package execute

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/catalog"
	"github.com/postern-mcp/postern/internal/rawjson"
	"github.com/postern-mcp/postern/server/upstream"
)

func (r *run) buildBody(ctx context.Context, request *upstream.Request, body *catalog.Body, members []catalog.Member, s scope) *Error {
	var whole rawjson.Value
	if body.Whole != nil {
		var err *Error
		if whole, err = r.value(ctx, *body.Whole, s); whole == nil {
			return err
		}
		if body.Encoding == catalog.Form || body.Encoding == catalog.Multipart {
			if !whole.Is(rawjson.Object) {
				return invalidf("a body of type %s must be an object", body.ContentType)
			}
			for name, value := range whole.Members() {
				members = append(members, catalog.Member{Name: string(name), Value: value})
			}
		}
	}
	request.ContentType = body.ContentType
	members = slices.DeleteFunc(members, func(m catalog.Member) bool { return body.Encoding != catalog.JSON && m.Value.IsNothing() })
	switch body.Encoding {
	case catalog.Form:
		for _, member := range members {
			encoding := body.Members[member.Name]
			request.Body = appendPairs(request.Body, "&", new(catalog.NewParameter(member.Name, v1alpha1.InBody, encoding.Style, encoding.Explode)), member.Value)
		}
	case catalog.Multipart:
		return buildMultipart(request, body, members)
	case catalog.Verbatim:
		file, err := readFile("the body", whole)
		if request.Body = file.content; strings.Contains(body.ContentType, "*") {
			request.ContentType = cmp.Or(file.mediaType, "application/octet-stream")
		}
		return err
	default:
		if request.Body = whole; whole == nil {
			request.Body = catalog.ObjectOf(members)
		}
	}
	return nil
}

type file struct {
	name, mediaType string
	content         []byte
}

// readFile takes text, or {filename, contentType, text | base64}.
func readFile(what string, value rawjson.Value) (file, *Error) {
	if !value.Is(rawjson.Object) {
		return file{content: value.Text()}, nil
	}
	f := file{name: string(value.Get("filename").Text()), mediaType: string(value.Get("contentType").Text())}
	if _, _, err := mime.ParseMediaType(f.mediaType); f.mediaType != "" && (err != nil || strings.ContainsAny(f.mediaType, "\r\n")) {
		return f, invalidf("the contentType of %s is not a media type", what)
	}
	text, encoded := value.Get("text"), value.Get("base64")
	if text.Is(rawjson.String) == encoded.Is(rawjson.String) {
		return f, invalidf("%s needs exactly one of text and base64", what)
	}
	if f.content = text.Text(); encoded.Is(rawjson.String) {
		var err error
		if f.content, err = base64.StdEncoding.AppendDecode(nil, encoded.Text()); err != nil {
			return f, invalidf("the base64 of %s is not valid: %v", what, err)
		}
	}
	return f, nil
}

// quoteName escapes as browsers do, so that a name cannot end its header.
var quoteName = strings.NewReplacer("\r", "%0D", "\n", "%0A", `"`, "%22", `\`, `\\`).Replace

func buildMultipart(request *upstream.Request, body *catalog.Body, members []catalog.Member) *Error {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for _, member := range members {
		encoding := body.Members[member.Name]
		values := []rawjson.Value{member.Value}
		switch style := catalog.NewParameter(member.Name, v1alpha1.InBody, encoding.Style, encoding.Explode); {
		case !member.Value.Is(rawjson.Array) || catalog.IsJSON(encoding.ContentType):
		case style.Explode || encoding.File:
			values = slices.Collect(member.Value.Items())
		default:
			values[0] = rawjson.Quote(string(appendPlain(nil, &style, member.Value, appendVerbatim)))
		}
		for _, value := range values {
			header, content, err := partOf(member.Name, value, encoding)
			if err != nil {
				return err
			}
			part, _ := writer.CreatePart(header) // into memory
			_, _ = part.Write(content)
		}
	}
	_ = writer.Close()
	request.Body, request.ContentType = out.Bytes(), body.ContentType+"; boundary="+writer.Boundary()
	return nil
}

func partOf(name string, value rawjson.Value, encoding v1alpha1.MemberEncoding) (textproto.MIMEHeader, []byte, *Error) {
	disposition, content := fmt.Sprintf(`form-data; name="%s"`, quoteName(name)), value.Text()
	// OpenAPI allows a list or a wildcard here, which says what is taken, not what is sent.
	mediaType := encoding.ContentType
	if strings.ContainsAny(mediaType, "*,\r\n") {
		mediaType = ""
	}
	switch {
	case encoding.File:
		f, err := readFile(fmt.Sprintf("the file %.100q", name), value)
		if err != nil {
			return nil, nil, err
		}
		disposition += fmt.Sprintf(`; filename="%s"`, quoteName(cmp.Or(f.name, name)))
		content, mediaType = f.content, cmp.Or(f.mediaType, mediaType, mime.TypeByExtension(path.Ext(f.name)), "application/octet-stream")
	case catalog.IsJSON(mediaType) || value.Is(rawjson.Object|rawjson.Array):
		content, mediaType = value, cmp.Or(mediaType, "application/json")
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	return header, content, nil
}
