// Google's Pub/Sub fake, pstest, on two loopback ports. It prints their addresses and runs until stdin closes.
//
// The first is pstest unchanged, whose streams carry about one message every 10 ms. The second is the
// same server, except that a stream is fed in batches from pstest's own Pull. Neither has flow control.
package main

import (
	"encoding/json"
	"net/http"
	"os"
	"time"

	"cloud.google.com/go/pubsub/pstest"
	pb "google.golang.org/genproto/googleapis/pubsub/v1"

	"./loopback"
)

type batching struct{ *pstest.GServer }

func (server batching) StreamingPull(stream pb.Subscriber_StreamingPullServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	go func() {
		for _, err := stream.Recv(); err == nil; _, err = stream.Recv() {
		}
	}()
	request := &pb.PullRequest{Subscription: first.Subscription, MaxMessages: 1000, ReturnImmediately: true}
	for stream.Context().Err() == nil {
		pulled, err := server.Pull(stream.Context(), request)
		if err != nil {
			return err
		}
		if len(pulled.ReceivedMessages) == 0 {
			time.Sleep(10 * time.Millisecond)
		} else if err := stream.Send(&pb.StreamingPullResponse{ReceivedMessages: pulled.ReceivedMessages}); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	fake := pstest.NewServer()
	if timeout, err := time.ParseDuration(os.Getenv("STREAM_TIMEOUT")); err == nil {
		fake.SetStreamTimeout(timeout)
	}

	batched := loopback.ServePubSub(&fake.GServer, batching{&fake.GServer})

	// What pstest has seen of every message so far.
	counts := loopback.ServeHTTP(func(reply http.ResponseWriter, _ *http.Request) {
		seen := map[string]int{"published": 0, "acked": 0, "deliveries": 0}
		for _, message := range fake.Messages() {
			seen["published"]++
			seen["deliveries"] += message.Deliveries
			if message.Acks > 0 {
				seen["acked"]++
			}
		}
		json.NewEncoder(reply).Encode(seen)
	})

	loopback.AnnounceAndWait(fake.Addr, batched, counts)
}
