package observability_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/postern-mcp/postern/test/contract"
	"github.com/postern-mcp/postern/test/testenv"
)

const (
	alertsFile    = "../../charts/postern/files/alerts.yaml"
	dashboardFile = "../../charts/postern/files/dashboard.json"
	alertCases    = "testdata/alerts_test.yaml"
)

func TestAlertRules(t *testing.T) {
	result := testenv.Run(t, exec.Command(testenv.Tool(t, "promtool"), "test", "rules", alertCases))
	if result.Code != 0 {
		t.Error(result.Stdout, result.Stderr)
	}
	cases, manual := contract.ReadFile(t, alertCases), contract.ReadFile(t, "../../docs/observability.md")
	for _, alert := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(contract.ReadFile(t, alertsFile), -1) {
		if !strings.Contains(cases, "alertname: "+alert[1]+"\n") || !strings.Contains(manual, "`"+alert[1]+"`") {
			t.Errorf("%s lacks a test or a line in the manual", alert[1])
		}
	}
}

// The labels are those that the chart's ServiceMonitor gives a server.
const prometheusConfig = `
global: {scrape_interval: 500ms}
scrape_configs:
  - job_name: postern
    static_configs: [{targets: [%q], labels: {namespace: estates, gateway: ervazo, pod: ervazo-1, endpoint: admin}}]
`

func startPrometheus(t *testing.T, adminURL string) contract.Caller {
	t.Helper()
	address := testenv.FreeAddress(t)
	config := testenv.WriteFile(t, "prometheus.yaml", fmt.Sprintf(prometheusConfig, strings.TrimPrefix(adminURL, "http://")))
	process := testenv.Start(t, exec.Command(testenv.Tool(t, "prometheus"),
		"--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", address))
	awaitLog(t, process, "Server is ready")
	return contract.Caller{Server: "http://" + address}
}

func awaitLog(t *testing.T, process *testenv.Process, text string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if log := process.Stderr.String(); !strings.Contains(log, text) {
			return errors.New(log)
		}
		return nil
	})
}

func dashboardQueries(t *testing.T) []string {
	dashboard := contract.Decode[struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct{ Targets []struct{ Expr string } }
	}](t, contract.ReadFile(t, dashboardFile))
	var queries []string
	labelValues := regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, labelValues.ReplaceAllString(variable.Query, "count by ($2) ($1)"))
		}
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	if len(queries) <= len(dashboard.Panels) {
		t.Fatalf("%d queries for %d panels", len(queries), len(dashboard.Panels))
	}
	return queries
}

func TestEveryQueryFindsData(t *testing.T) {
	e := startExample(t)
	prometheus := startPrometheus(t, e.server.AdminURL)
	// The alerts' own tests make their series up, so their selectors are tried here.
	selectors := regexp.MustCompile(`\b(postern_\w+|up)(\{[^}]*\})|postern_\w+`).FindAllString(contract.ReadFile(t, alertsFile), -1)
	variables := strings.NewReplacer("$namespace", "estates", "$gateway", "ervazo", "$__rate_interval", "1m")

	for _, query := range append(dashboardQueries(t), selectors...) {
		testenv.Eventually(t, func() error {
			e.Tool(t, "list_dossiers", nil).Text(t)
			reply := prometheus.Do(t, http.MethodGet, "/api/v1/query?query="+url.QueryEscape(variables.Replace(query)), nil)
			series := contract.Decode[struct {
				Data struct{ Result []struct{ Value [2]any } }
			}](t, reply.WantStatus(t, http.StatusOK).Body).Data.Result
			if len(series) == 0 || series[0].Value[1] == "NaN" {
				return fmt.Errorf("%s gives %s", query, reply.Body)
			}
			return nil
		})
	}
}

func TestCallersCannotAddSeries(t *testing.T) {
	e := startExample(t)
	e.Tool(t, "get_dossier", object{"dossierId": "made-up"})
	e.Tool(t, "made-up", nil)
	e.RPC(t, "made-up", nil)
	e.Do(t, http.MethodGet, "/api/v1/dossiers/made-up", nil)
	e.Do(t, http.MethodGet, "/made-up", nil)
	e.WithToken("nal_made-up").RPC(t, "ping", nil)

	metrics := contract.Admin(t, e.server, "/metrics").WantStatus(t, http.StatusOK).Body
	if strings.Contains(metrics, "made-up") || !strings.Contains(metrics, `operation="get_dossier"`) {
		t.Error(metrics)
	}
	manual := contract.ReadFile(t, "../../docs/observability.md")
	for _, metric := range regexp.MustCompile(`# TYPE (postern_\w+)`).FindAllStringSubmatch(metrics, -1) {
		if !strings.Contains(manual, "`"+metric[1]+"`") {
			t.Errorf("%s is not in the manual", metric[1])
		}
	}
}
