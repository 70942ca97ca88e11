package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/postern-mcp/postern/internal/mcpcall"
	"github.com/postern-mcp/postern/internal/secret"
)

type toolCall struct {
	url     string
	headers []string
	timeout time.Duration
	output  format
}

func newCallCommand() *cobra.Command {
	var o toolCall
	cmd := &cobra.Command{
		Use:   "call [TOOL [name=text | name:=json | JSON]...]",
		Short: "Call a gateway's tool, or list its tools",
		Long: "Call a gateway's tool, or list its tools. The key is read from POSTERN_KEY;\n" +
			"it has no flag, since other users of a machine can read command lines.",
		Example: `  export POSTERN_URL=http://127.0.0.1:8080/mcp POSTERN_KEY=pst_...
  postern call
  postern call search_orders customer=acme limit:=5`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	cmd.Flags().StringVar(&o.url, "url", "", "the MCP endpoint (default $POSTERN_URL)")
	cmd.Flags().StringArrayVarP(&o.headers, "header", "H", nil, "a header to send, as 'Name: value'; may be repeated")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 2*time.Minute, "how long to wait for the answer")
	o.output.addFlag(cmd)
	return cmd
}

func (o *toolCall) run(cmd *cobra.Command, args []string) error {
	client := mcpcall.Client{URL: cmp.Or(o.url, os.Getenv("POSTERN_URL")), Key: secret.New(os.Getenv("POSTERN_KEY")), Header: http.Header{}}
	if !strings.Contains(client.URL, "://") {
		return errors.New("set POSTERN_URL or --url to the MCP endpoint, such as http://127.0.0.1:8080/mcp")
	}
	for _, header := range o.headers {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return errors.New("write a header as 'Name: value'")
		}
		client.Header.Add(name, strings.TrimSpace(value))
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), o.timeout)
	defer cancel()
	if len(args) == 0 {
		raw, err := client.List(ctx)
		if err != nil {
			return err
		}
		return o.printTools(cmd, raw)
	}
	arguments, err := mcpcall.ParseArguments(args[1:])
	if err != nil {
		return err
	}
	raw, err := client.Call(ctx, args[0], arguments)
	if err != nil {
		return err
	}
	return o.printResult(cmd, raw)
}

func (o *toolCall) printTools(cmd *cobra.Command, raw json.RawMessage) error {
	if o.output == formatJSON {
		return printJSON(cmd, raw)
	}
	var list mcpcall.ToolList
	if err := json.Unmarshal(raw, &list); err != nil {
		return err
	}
	rows := [][]string{{"TOOL", "ARGUMENTS", "DESCRIPTION"}}
	for _, tool := range list.Tools {
		arguments := slices.Clone(tool.InputSchema.Required)
		for _, name := range slices.Sorted(maps.Keys(tool.InputSchema.Properties)) {
			if !slices.Contains(tool.InputSchema.Required, name) {
				arguments = append(arguments, "["+name+"]")
			}
		}
		summary, _, _ := strings.Cut(tool.Description, "\n")
		rows = append(rows, []string{tool.Name, strings.Join(arguments, " "), summary})
	}
	return printTable(cmd, rows)
}

func (o *toolCall) printResult(cmd *cobra.Command, raw json.RawMessage) error {
	var result mcpcall.ToolResult
	err := json.Unmarshal(raw, &result)
	if o.output == formatJSON {
		err = errors.Join(err, printJSON(cmd, raw))
	} else {
		for _, content := range result.Content {
			if content.Type == "text" {
				cmd.Println(content.Text)
			} else {
				cmd.PrintErrf("The result has %s content, which -o json shows.\n", content.Type)
			}
		}
	}
	if result.IsError {
		return errors.New("the tool answered with an error")
	}
	return err
}
