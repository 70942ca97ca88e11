package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse turns the bytes of a JSON or YAML file into one well-formed JSON value.
func parse(data []byte) (jsontext.Value, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	switch trimmed := bytes.TrimSpace(text); {
	case len(trimmed) == 0:
		return nil, errors.New("the document is empty")
	case trimmed[0] == '<':
		return nil, errors.New("this is HTML or XML, not an OpenAPI document; give the address of the JSON or YAML itself")
	case trimmed[0] == '/' || trimmed[0] == '`':
		return nil, errors.New("the document starts with a comment or a code fence, which neither JSON nor YAML allows; remove it")
	case trimmed[0] == '{' || trimmed[0] == '[':
		return trimmed, checkJSON(text)
	}
	return yamlToJSON(text)
}

// checkJSON reads the whole text once, so that nodes can later take it apart without errors.
func checkJSON(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return explainJSON(text, err)
		}
		if decoder.StackDepth() > maxNesting {
			return errTooDeep
		}
		if decoder.StackDepth() == 0 {
			break
		}
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return fmt.Errorf("line %d: more text follows the end of the JSON", lineAt(text, decoder.InputOffset()))
	}
	return nil
}

func explainJSON(text []byte, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the document is truncated: the JSON breaks off at line %d", lineAt(text, int64(len(text))))
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return duplicateKey(lineAt(text, syntax.ByteOffset), syntax.JSONPointer.LastToken())
	}
	return fmt.Errorf("line %d: not valid JSON: %w", lineAt(text, syntax.ByteOffset), syntax.Err)
}

func duplicateKey(line int, key string) error {
	return fmt.Errorf("line %d: the key %q appears twice in one object", line, key)
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}
