// Package v1alpha1 holds the resources of the postern.dev API group.
//
// +kubebuilder:object:generate=true
// +groupName=postern.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "postern.dev", Version: "v1alpha1"}

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&MCPGateway{}, &MCPGatewayList{},
		&MCPToolSet{}, &MCPToolSetList{},
		&Account{}, &AccountList{},
		&ApiKey{}, &ApiKeyList{},
		&ApiKeyRequest{}, &ApiKeyRequestList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
