package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// From this version on, a fetch names its topic by id. Before it, a Reader would carry on at its
// offset in a topic that was made again. Every other request that is needed is older.
const fetchByTopicID = 13

var errTooOld = errors.New("the broker is older than Kafka 3.1, so a topic that was deleted and made again could go unnoticed")

// noOldFetches covers the brokers that greet did not ask.
func noOldFetches() kgo.Opt {
	var least kversion.Versions
	least.SetMaxKeyVersion(kmsg.Fetch.Int16(), fetchByTopicID)
	return kgo.MinVersions(&least)
}

// greet returns once a broker that is new enough has answered.
func (c *Cluster) greet(ctx context.Context) error {
	if err := c.client.Ping(ctx); err != nil {
		return explain(c.config, err)
	}
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName, request.ClientSoftwareVersion = "hourgate", "1"
	response, err := request.RequestWith(ctx, c.client)
	if err == nil {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	if err != nil {
		return fmt.Errorf("ask for the broker's version: %w", err)
	}
	if newest, _ := kversion.FromApiVersionsResponse(response).LookupMaxKeyVersion(kmsg.Fetch.Int16()); newest < fetchByTopicID {
		return errTooOld
	}
	return nil
}
