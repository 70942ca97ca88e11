package controllers_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keys"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestAKeyIsMadeOnce(t *testing.T) {
	w := acme(t)
	w.generatedKey("ci", "acme")
	made := awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAdmitted)
	key := string(await[corev1.Secret](w, made.Status.SecretName).Data["key"])
	if !strings.HasPrefix(key, "shop_") || keys.Hash(key) != keys.HashOf(made) || made.Spec.KeyHash != "" {
		t.Fatalf("the Secret does not hold the key of %+v", made)
	}

	w.shop(plainUpstream, tools("orders"), "expose: {ingress: {host: shop.test}}")
	w.eventually(func() error {
		data := await[corev1.Secret](w, "ci-apikey").Data
		var client map[string]map[string]struct {
			URL     string
			Headers map[string]string
		}
		testenv.Check(w, json.Unmarshal(data["mcp.json"], &client))
		return testenv.Equal("url and mcp.json", fmt.Sprint(string(data["url"]), client["mcpServers"]["shop"]),
			"http://shop.test/mcp{http://shop.test/mcp map[Authorization:Bearer "+key+"]}")
	})

	// As kubectl replace would, with the Secret gone too.
	remove[corev1.Secret](w, "ci-apikey")
	patch[v1alpha1.ApiKey](w, "ci", "metadata: {annotations: null}")
	awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAdmitted, "not made again")
	w.settle()
	awaitGone[corev1.Secret](w, "ci-apikey")
	testenv.Want(w, "the mirrored hash", await[v1alpha1.ApiKey](w, "ci").Annotations[v1alpha1.GeneratedKeyHashAnnotation], string(keys.Hash(key)))
}

func TestADeletedKeyDoesNotComeBackWithItsName(t *testing.T) {
	w := acme(t)
	w.generatedKey("ci", "acme")
	old := keys.HashOf(awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAdmitted))

	// This cluster has no garbage collector, so the old Secret stays as if that were slow.
	remove[v1alpha1.ApiKey](w, "ci")
	w.generatedKey("ci", "acme")
	awaitReason[v1alpha1.ApiKey](w, "ci", "NameConflict", `Secret "ci-apikey"`)
	w.awaitWorking("")
	remove[corev1.Secret](w, "ci-apikey")
	if keys.HashOf(awaitReason[v1alpha1.ApiKey](w, "ci", keys.ReasonAdmitted)) == old {
		t.Error("the deleted key works again")
	}
}
