package render

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/bundle"
	"github.com/postern-mcp/postern/internal/secret"
)

// KeySecretKey is the key of a KeySecret that holds the API key itself.
const KeySecretKey = "key"

// KeySecret hands over the key that the operator made for apiKey, with what a client needs to use it.
func KeySecret(apiKey *v1alpha1.ApiKey, gateway *v1alpha1.MCPGateway, key secret.Value) *corev1.Secret {
	// Status has the URL being served, which a bad edit does not move.
	url := gateway.Status.URL
	if url == "" {
		url = URL(gateway.Namespace, gateway.Name, &gateway.Spec)
	}
	type server struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	// Strings always marshal.
	config, _ := json.MarshalIndent(map[string]map[string]server{"mcpServers": {
		gateway.Name: {Type: "http", URL: url, Headers: map[string]string{"Authorization": "Bearer " + key.Reveal()}},
	}}, "", "  ")

	return newSecret(metav1.ObjectMeta{
		Namespace:       apiKey.Namespace,
		Name:            bundle.KeySecretName(apiKey.Name),
		Labels:          labelsOf(gateway.Name, componentKey),
		OwnerReferences: ownedBy("ApiKey", apiKey),
	}, map[string][]byte{KeySecretKey: []byte(key.Reveal()), "url": []byte(url), "mcp.json": append(config, '\n')})
}
