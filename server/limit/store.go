package limit

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/postern-mcp/postern/server/redisconn"
)

// errStranger says that Redis is not the one last greeted: it has lost its data.
var errStranger = errors.New("Redis has restarted")

// peerLifetime is how long after its last beat a replica still counts.
const peerLifetime = 5 * time.Second

// store is the state in Redis. Scripts take and return numbers as packed
// float64, with times in microseconds, which spares both sides the formatting.
type store struct {
	// prefix starts every key. Its hash tag lets one script reach them all in a cluster.
	prefix  string
	replica string
	window  time.Duration

	// client is the one last greeted.
	client redis.UniversalClient
	// epoch names what Redis holds. It changes when Redis loses its data.
	epoch string

	refunder *redis.Script
	// The parts of a charge that seldom change, and its buffers.
	hash, epochKey, epochArg any
	args                     []any
	numbers                  []byte
}

func newStore(namespace, gateway string, window time.Duration) *store {
	prefix := "postern:limit:v1:{" + namespace + "/" + gateway + "}:"
	return &store{
		prefix: prefix, replica: rand.Text(), window: window, refunder: redis.NewScript(refundSource),
		hash: redis.NewScript(chargeSource()).Hash(), epochKey: prefix + "epoch",
	}
}

// greet returns how many replicas Redis has lately heard from, and whether it
// has lost what it held at the last greeting.
func (s *store) greet(client redis.UniversalClient) (peers int, forgot bool, err error) {
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	// The epoch outlives every grant that was recorded under it.
	lifetime := s.window + time.Minute
	reply, err := greetScript.Run(ctx, client, []string{s.prefix + "epoch", s.prefix + "replicas"},
		s.replica, peerLifetime.Milliseconds(), lifetime.Milliseconds()).StringSlice()
	if err != nil {
		return 0, false, err
	}
	forgot = reply[0] != s.epoch
	s.client, s.epoch, s.epochArg = client, reply[0], reply[0]
	peers, err = strconv.Atoi(reply[1])
	return peers, forgot, err
}

// leave takes this replica out of the count. If it fails, peerLifetime does.
func (s *store) leave(client redis.UniversalClient) {
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	client.ZRem(ctx, s.prefix+"replicas", s.replica)
}

// charge fills in the verdict of each claim.
func (s *store) charge(claims []claim) error {
	s.args = append(s.args[:0], "evalsha", s.hash, nil, s.epochKey)
	s.numbers = pack(s.header(s.numbers[:0]), int(advanceLifetime.Microseconds()), advanceFloor)
	for i := range claims {
		c := &claims[i]
		burst := 0
		s.args = append(s.args, c.caller.redisKey)
		if c.account != nil {
			s.args = append(s.args, c.account.redisKey)
		}
		if c.quota.Metered() {
			burst = c.quota.Burst
			s.args = append(s.args, fmt.Sprint(c.caller.redisKey, " burst"))
		}
		s.numbers = pack(s.numbers, c.size, c.charges, c.quota.Limit, burst, c.quota.AccountLimit, c.wish)
	}
	s.args[2] = len(s.args) - 3
	s.args = append(s.args, s.numbers, s.epochArg)

	reply, err := s.evalCharge()
	if err != nil {
		return err
	}
	const verdictFields = 6
	if len(reply) != 8*(1+len(claims)*verdictFields) {
		return errStranger
	}
	number := func(n int) int { return int(math.Float64frombits(binary.LittleEndian.Uint64(reply[8*n:]))) }
	for i := range claims {
		field := func(n int) int { return number(1 + i*verdictFields + n) }
		claims[i].verdict = verdict{
			granted:   field(0),
			remaining: field(1),
			reset:     time.Duration(field(2)) * time.Microsecond,
			wait:      time.Duration(field(3)) * time.Microsecond,
			byAccount: field(4) == 1,
			advance:   field(5),
			logged:    number(0),
		}
	}
	return nil
}

// evalCharge is Script.Run without its copies of the arguments.
func (s *store) evalCharge() ([]byte, error) {
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	cmd := redis.NewStringCmd(ctx, s.args...)
	cmd.SetFirstKeyPos(3)
	err := s.client.Process(ctx, cmd)
	if err != nil && redis.HasErrorPrefix(err, "NOSCRIPT") {
		s.args[0], s.args[1] = "eval", chargeSource()
		cmd = redis.NewStringCmd(ctx, s.args...)
		cmd.SetFirstKeyPos(3)
		_ = s.client.Process(ctx, cmd) // cmd holds the error
	}
	return cmd.Bytes()
}

// refund takes what is left of advances out of the logs.
func (s *store) refund(advances []advance) error {
	keys, numbers := []string{s.prefix + "epoch"}, s.header(nil)
	for _, a := range advances {
		for _, g := range []*log{&a.caller.log, a.account} {
			if g != nil {
				keys, numbers = append(keys, fmt.Sprint(g.redisKey)), pack(numbers, a.left, a.logged)
			}
		}
	}
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	return s.refunder.Run(ctx, s.client, keys, numbers, s.epoch).Err()
}

// restoration is grants that Redis lacks, as restoreScript takes them.
type restoration struct {
	keys    []string
	numbers []any // for each key, packed pairs of lifetime and count
	grants  int
}

// take moves g's unrecorded grants into r.
func (r *restoration) take(g *log, now time.Duration) {
	g.trim(now)
	var numbers []byte
	for i := range g.grants {
		if entry := &g.grants[i]; entry.unrecorded > 0 {
			numbers = pack(numbers, int((entry.expires - now).Microseconds()), int(entry.unrecorded))
			entry.unrecorded = 0
			r.grants++
		}
	}
	if numbers != nil {
		r.keys, r.numbers = append(r.keys, fmt.Sprint(g.redisKey)), append(r.numbers, numbers)
	}
}

func (s *store) restore(r *restoration) error {
	if r.grants == 0 {
		return nil
	}
	ctx, cancel := redisconn.Deadline()
	defer cancel()
	return restoreScript.Run(ctx, s.client, r.keys, append([]any{s.header(nil)}, r.numbers...)...).Err()
}

// header appends what log.lua expects at the start of ARGV[1].
func (s *store) header(to []byte) []byte {
	window := int(s.window.Microseconds())
	return pack(to, window, max(1, window/slotsPerWindow))
}

func pack(to []byte, numbers ...int) []byte {
	for _, n := range numbers {
		to = binary.LittleEndian.AppendUint64(to, math.Float64bits(float64(n)))
	}
	return to
}
