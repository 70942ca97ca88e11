package controllers

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/prose"
)

const (
	maxFaultsShown  = 10
	maxFaultBytes   = 1000
	maxMessageBytes = 16 << 10
	// maxNoteBytes is what the API server allows an Event.
	maxNoteBytes = 1024
)

// state is the substance of a condition.
type state struct {
	ok              bool
	reason, message string
}

// fine is a step that has nothing to report.
var fine = state{ok: true}

func good(reason, format string, args ...any) state {
	return state{true, reason, fmt.Sprintf(format, args...)}
}

func bad(reason, format string, args ...any) state {
	return state{false, reason, fmt.Sprintf(format, args...)}
}

// firstBad is the first state that is not ok, else the last.
func firstBad(states ...state) state {
	for _, s := range states {
		if !s.ok {
			return s
		}
	}
	return states[len(states)-1]
}

func (o *operator) setCondition(conditions *[]metav1.Condition, of client.Object, conditionType string, s state) {
	status := metav1.ConditionFalse
	if s.ok {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type:               conditionType,
		Status:             status,
		Reason:             s.reason,
		Message:            prose.Shorten(s.message, maxMessageBytes),
		ObservedGeneration: of.GetGeneration(),
		LastTransitionTime: metav1.NewTime(o.Now()),
	})
}

// writeStatus is the one place where status is written: only if it differs from
// before's, and only if before is still current. conditions are after's, and
// get ready as their Ready. A new reason makes an Event.
func (o *operator) writeStatus(ctx context.Context, before, after client.Object, conditions *[]metav1.Condition, ready state) error {
	var was string
	if old := meta.FindStatusCondition(*conditions, v1alpha1.ConditionReady); old != nil {
		was = old.Reason
	}
	o.setCondition(conditions, after, v1alpha1.ConditionReady, ready)
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	if err := o.client.Status().Update(ctx, after); err != nil {
		return fmt.Errorf("write status: %w", err)
	}
	if ready.reason != was {
		o.events.announce(after, ready)
	}
	return nil
}

// announcer makes Events. In a flood, such as a restore of thousands of keys,
// it drops some: each would double the writes, and status says the same.
type announcer struct {
	recorder        events.EventRecorder
	normal, warning *rate.Limiter
}

func newAnnouncer(recorder events.EventRecorder) *announcer {
	const perSecond, burst = 5, 200
	return &announcer{recorder, rate.NewLimiter(perSecond, burst), rate.NewLimiter(perSecond, burst)}
}

func (a *announcer) announce(about client.Object, s state) {
	eventType, budget := corev1.EventTypeWarning, a.warning
	if s.ok || expectedReasons[s.reason] {
		eventType, budget = corev1.EventTypeNormal, a.normal
	}
	if budget.Allow() {
		a.recorder.Eventf(about, nil, eventType, s.reason, "Reconcile", "%s", prose.Shorten(s.message, maxNoteBytes))
	}
}

// explain lists faults, each with its field.
func explain(faults field.ErrorList) string {
	var lines []string
	for _, fault := range faults[:min(len(faults), maxFaultsShown)] {
		lines = append(lines, prose.Shorten(fault.Error(), maxFaultBytes))
	}
	if more := len(faults) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "; ")
}

// outcome ends a Reconcile. It runs again at next, unless that is zero.
func (o *operator) outcome(next time.Time, err error) (reconcile.Result, error) {
	switch {
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), apierrors.IsNotFound(err):
		// The cache lags behind a write, which is no fault.
		return reconcile.Result{RequeueAfter: 100 * time.Millisecond}, nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return reconcile.Result{}, nil
	case err != nil || next.IsZero():
		return reconcile.Result{}, err
	default:
		return reconcile.Result{RequeueAfter: max(next.Sub(o.Now()), time.Millisecond)}, nil
	}
}
