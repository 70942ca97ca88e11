package cluster_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/keyadmin"
	"github.com/postern-mcp/postern/test/testenv"
)

func TestPauseRevokeAndDeleteBiteOnEveryReplica(t *testing.T) {
	t.Parallel()
	for _, operator := range []string{"up", "down"} {
		t.Run("operator "+operator, func(t *testing.T) {
			w := newWorld(t).serve()
			revoked, deleted, last := w.postern("key create revoked --account acme"), w.postern("key create deleted --account acme"), w.postern("key create --account acme")
			w.await(last, 200)
			if operator == "down" {
				w.operator.Kill()
			}
			w.postern("account pause acme")
			w.await(last, 403)
			w.postern("account resume acme")
			w.await(revoked, 200)
			w.postern("key revoke revoked")
			w.await(revoked, 401)
			w.await(deleted, 200)
			w.kubectl("delete", "apikey", "deleted")
			w.await(deleted, 401)
			w.await(last, 200)
			w.kubectl("delete", "account", "acme")
			w.await(last, 401)
		})
	}
}

// BenchmarkBite times each change from before its request to the API server
// until both servers obey it. The operator is suspended meanwhile.
func BenchmarkBite(b *testing.B) {
	w, ctx := newWorld(b).serve(), b.Context()
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: w.namespace, Name: name} }
	took := map[string][]time.Duration{}
	measure := func(what, key string, status int, change func() error) {
		began := time.Now()
		testenv.Check(w, change())
		w.await(key, status)
		took[what] = append(took[what], time.Since(began))
	}
	for i := 0; b.Loop(); i++ {
		first, second := &v1alpha1.ApiKey{ObjectMeta: named(fmt.Sprint("first-", i))}, &v1alpha1.ApiKey{ObjectMeta: named(fmt.Sprint("second-", i))}
		firstKey, secondKey := w.postern("key create --account acme "+first.Name), w.postern("key create --account acme "+second.Name)
		w.await(secondKey, 200)
		account := &v1alpha1.Account{ObjectMeta: named("acme")}
		w.operator.Freeze()
		measure("pause", firstKey, 403, func() error { return keyadmin.SetPaused(ctx, w.Client, account, true) })
		measure("resume", firstKey, 200, func() error { return keyadmin.SetPaused(ctx, w.Client, account, false) })
		measure("revoke", firstKey, 401, func() error { return keyadmin.Revoke(ctx, w.Client, first) })
		measure("delete", secondKey, 401, func() error { return w.Client.Delete(ctx, second) })
		w.operator.Thaw()
	}
	for what, times := range took {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, what+"-median-ms")
		b.ReportMetric(times[len(times)-1].Seconds()*1000, what+"-max-ms")
	}
	b.ReportMetric(0, "ns/op")
}
