package limit

import (
	"context"
	"errors"
	"math"
	"runtime"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// beatInterval is how often a replica shows itself in Redis, or looks for
	// one that is away.
	beatInterval  = 500 * time.Millisecond
	sweepInterval = 10 * time.Second
	// roundInterval is the least time between rounds that are not full. A round
	// costs both sides more than the rest of a call, however few it carries.
	roundInterval = time.Millisecond
	// restoreBatch is about how many grants one call of Redis restores.
	restoreBatch = 2000
	forever      = time.Duration(math.MaxInt64)
)

// run does all the talking to Redis, so no round overlaps another or a restore.
func (l *Limiter) run(ctx context.Context) {
	beat, sweep := time.NewTicker(beatInterval), time.NewTicker(sweepInterval)
	defer beat.Stop()
	defer sweep.Stop()
	due := time.NewTimer(0)
	var sent time.Duration
	for {
		select {
		case <-l.lapse.C:
			l.refund(l.now())
		case <-l.wake:
			// Let requests that are ready to run join the round first.
			runtime.Gosched()
			if wait := sent + roundInterval - l.now(); wait > 0 && l.lacksCharges() {
				due.Reset(wait)
				continue
			}
			due.Stop()
			sent = l.now()
			l.send()
		case <-due.C:
			sent = l.now()
			l.send()
		case <-beat.C:
			l.beat()
		case <-sweep.C:
			l.mu.Lock()
			l.ledger.sweep(l.now())
			l.mu.Unlock()
		case <-ctx.Done():
			wasDown := l.RedisDown()
			last := l.store.client
			l.SetRedis(nil)
			if last != nil && !wasDown {
				l.refund(forever)
				l.store.leave(last)
			}
			l.send()
			return
		}
	}
}

func (l *Limiter) lacksCharges() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.next != nil && l.next.lacking > 0
}

// send has Redis decide the round that has gathered.
func (l *Limiter) send() {
	l.mu.Lock()
	r, client, down := l.next, l.client, l.down
	l.next = nil
	l.mu.Unlock()
	if r != nil {
		defer close(r.done)
	}
	if client == nil {
		l.store.client = nil
		return
	}
	if down || client != l.store.client && !l.meet(client) || r == nil {
		return
	}

	asked := l.now()
	err := l.store.charge(r.claims)
	// Redis has restarted between two beats, and has charged nothing.
	if errors.Is(err, errStranger) {
		if !l.meet(client) {
			return
		}
		err = l.store.charge(r.claims)
	}
	if err != nil {
		l.setDown(client, err)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	held := len(l.ledger.advances)
	r.settle(l.ledger, asked, l.now())
	l.lastClaims = len(r.claims)
	if held == 0 && len(l.ledger.advances) > 0 {
		l.lapse.Reset(advanceLifetime)
	}
}

// refund gives back what is left of the advances that have lapsed by then.
// One that fails is not repeated: the grants then count as used.
func (l *Limiter) refund(by time.Duration) {
	l.mu.Lock()
	unspent, down := l.ledger.takeLapsed(by), l.down
	if len(l.ledger.advances) > 0 {
		l.lapse.Reset(advanceLifetime)
	}
	l.mu.Unlock()
	if len(unspent) > 0 && !down && l.store.client != nil {
		if err := l.store.refund(unspent); err != nil {
			l.setDown(l.store.client, err)
		}
	}
}

func (l *Limiter) beat() {
	l.mu.Lock()
	client := l.client
	l.mu.Unlock()
	if client != nil {
		l.meet(client)
	}
}

// meet shows this replica to Redis and, if they were apart, tells it of the
// grants that it lacks. It reports whether Redis can now be used.
func (l *Limiter) meet(client redis.UniversalClient) bool {
	apart := client != l.store.client || l.RedisDown()
	peers, forgot, err := l.store.greet(client)
	if err != nil {
		l.setDown(client, err)
		return false
	}
	l.mu.Lock()
	// A Redis that has just lost its data has not heard from the others yet.
	if !forgot || l.peers == 0 {
		l.peers = peers
	}
	if forgot {
		l.ledger.takeLapsed(forever) // it has no advances to refund
	}
	l.mu.Unlock()
	if !apart && !forgot {
		return true
	}

	err = l.restore(forgot)
	if err == nil {
		l.setDown(client, nil)
		// Those that the ledger granted during the first pass.
		err = l.restore(false)
	}
	if err != nil {
		l.setDown(client, err)
	}
	return err == nil
}

// restore sends Redis the grants that it has not recorded, or all of them.
func (l *Limiter) restore(all bool) error {
	l.mu.Lock()
	logs := l.ledger.logs()
	if all {
		for _, g := range logs {
			for i := range g.grants {
				g.grants[i].unrecorded = g.grants[i].count
			}
		}
	}
	l.mu.Unlock()

	for len(logs) > 0 {
		var batch restoration
		l.mu.Lock()
		for now := l.now(); len(logs) > 0 && batch.grants < restoreBatch; logs = logs[1:] {
			batch.take(logs[0], now)
		}
		l.mu.Unlock()
		if err := l.store.restore(&batch); err != nil {
			return err
		}
	}
	return nil
}

// setDown notes that client failed with err, or works again if err is nil.
func (l *Limiter) setDown(client redis.UniversalClient, err error) {
	down := err != nil
	l.mu.Lock()
	changed := client == l.client && down != l.down
	if changed {
		l.down = down
	}
	replicas := l.replicas()
	// Release those who wait, since the next beat may take a whole timeout.
	if l.down && l.next != nil {
		close(l.next.done)
		l.next = nil
	}
	l.mu.Unlock()

	switch {
	case changed && down:
		l.logger.Warn("Redis is away; this replica enforces its share of each limit", "replicas", replicas, "error", err)
	case changed:
		l.logger.Info("Redis is back; limits are shared again")
	}
}
