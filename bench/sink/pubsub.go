// A Pub/Sub server that costs as little as possible, on loopback. pstest scans its whole backlog every
// 10 ms, so it would be the thing measured. A subscription gets the topic of the same name, with flow
// control and without redelivery. It prints its addresses and runs until stdin closes.
package main

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/golang/protobuf/ptypes"
	"github.com/golang/protobuf/ptypes/empty"
	pb "google.golang.org/genproto/googleapis/pubsub/v1"

	"../../test/support/google/loopback"
)

const maxOutstanding = 4000
const maxPerResponse = 500

type queue struct {
	waiting     []*pb.PubsubMessage
	outstanding int
	firstSentAt time.Time
	Acked       int     `json:"acked"`
	Seconds     float64 `json:"seconds"`
}

type server struct {
	pb.PublisherServer
	pb.SubscriberServer
	changed *sync.Cond
	queues  map[string]*queue
	lastID  int
}

// Runs change on the named queue, under the lock.
func (s *server) with(name string, change func(*queue)) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	if s.queues[path.Base(name)] == nil {
		s.queues[path.Base(name)] = &queue{}
	}
	change(s.queues[path.Base(name)])
	s.changed.Broadcast()
}

func (s *server) Publish(_ context.Context, request *pb.PublishRequest) (*pb.PublishResponse, error) {
	reply := &pb.PublishResponse{}
	now := ptypes.TimestampNow()
	s.with(request.Topic, func(q *queue) {
		for _, message := range request.Messages {
			s.lastID++
			message.MessageId, message.PublishTime = strconv.Itoa(s.lastID), now
			reply.MessageIds = append(reply.MessageIds, message.MessageId)
		}
		q.waiting = append(q.waiting, request.Messages...)
	})
	return reply, nil
}

func (s *server) Acknowledge(_ context.Context, request *pb.AcknowledgeRequest) (*empty.Empty, error) {
	s.with(request.Subscription, func(q *queue) {
		q.outstanding -= len(request.AckIds)
		q.Acked += len(request.AckIds)
		q.Seconds = time.Since(q.firstSentAt).Seconds()
	})
	return &empty.Empty{}, nil
}

func (s *server) ModifyAckDeadline(context.Context, *pb.ModifyAckDeadlineRequest) (*empty.Empty, error) {
	return &empty.Empty{}, nil
}

func (s *server) StreamingPull(stream pb.Subscriber_StreamingPullServer) error {
	first, err := stream.Recv()
	for err == nil {
		response := &pb.StreamingPullResponse{}
		s.with(first.Subscription, func(q *queue) {
			for len(q.waiting) == 0 || q.outstanding >= maxOutstanding {
				s.changed.Wait()
			}
			if q.firstSentAt.IsZero() {
				q.firstSentAt = time.Now()
			}
			for len(q.waiting) > 0 && q.outstanding < maxOutstanding && len(response.ReceivedMessages) < maxPerResponse {
				received := &pb.ReceivedMessage{AckId: q.waiting[0].MessageId, Message: q.waiting[0]}
				response.ReceivedMessages = append(response.ReceivedMessages, received)
				q.waiting = q.waiting[1:]
				q.outstanding++
			}
		})
		err = stream.Send(response)
	}
	return err
}

func main() {
	s := &server{changed: sync.NewCond(&sync.Mutex{}), queues: map[string]*queue{}}
	counts := loopback.ServeHTTP(func(reply http.ResponseWriter, request *http.Request) {
		s.with(request.URL.Path, func(q *queue) { json.NewEncoder(reply).Encode(q) })
	})
	loopback.AnnounceAndWait(loopback.ServePubSub(s, s), counts)
}
