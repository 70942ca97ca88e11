package execute

import "context"

// keyRequest is the builtins RequestKey and CollectKey.
func (r *run) keyRequest(_ context.Context, _ bool) (Result, *Error) {
	return Result{}, failedf("key requests need a Kubernetes cluster, and this server runs from files; ask an administrator for a key")
}
