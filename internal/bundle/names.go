package bundle

// The longest name here, of a 40-character gateway's Valkey, leaves room within
// a DNS label's 63 characters.

// Ports of a server pod and its Service.
const (
	PublicPort = 8080
	AdminPort  = 9090
	// PublicPortName and AdminPortName are their names in Services and EndpointSlices.
	PublicPortName = "http"
	AdminPortName  = "admin"
)

// ServerName names a gateway's Deployment, Service, ServiceAccount and routes.
func ServerName(gateway string) string { return gateway + "-postern" }

// SecretName names the Secret that holds a gateway's Bundle.
func SecretName(gateway string) string { return ServerName(gateway) + "-config" }

// ValkeyName names the Deployment, Service and Secret of a gateway's own Valkey.
func ValkeyName(gateway string) string { return ServerName(gateway) + "-valkey" }

// KeySecretName names the Secret that holds the key made for an ApiKey.
func KeySecretName(apiKey string) string { return apiKey + "-apikey" }
