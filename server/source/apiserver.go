package source

import (
	"context"
	"net"
	"net/http"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/postern-mcp/postern/internal/kubeclient"
)

// apiServer reads one namespace, over connections of its own.
type apiServer struct {
	namespace string
	client    *rest.RESTClient
	dialer    *connrotation.Dialer
}

func connect(config *rest.Config, namespace string) (*apiServer, error) {
	scheme, err := kubeclient.Scheme()
	if err != nil {
		return nil, err
	}
	dialer := connrotation.NewDialer((&net.Dialer{Timeout: probeTimeout}).DialContext)
	config = rest.CopyConfig(config)
	config.Dial = dialer.DialContext
	config.QPS = -1 // the pages of a list should not wait for each other
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.UnversionedRESTClientFor(config)
	return &apiServer{namespace: namespace, client: client, dialer: dialer}, err
}

func (a *apiServer) get(resource schema.GroupVersionResource, options *metav1.ListOptions) *rest.Request {
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	return a.client.Get().
		AbsPath(path.Join(root, resource.Group, resource.Version, "namespaces", a.namespace, resource.Resource)).
		SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// probe checks that the API server answers, on the connection that the watches
// share. Any answer will do: a feed notices by itself if it is refused.
func (a *apiServer) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.client.Get().AbsPath("/version").URL().String(), nil)
	if err != nil {
		return err
	}
	response, err := a.client.Client.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// hangUp closes every connection, so that the next request cannot land on a dead one.
func (a *apiServer) hangUp() { a.dialer.CloseAll() }
