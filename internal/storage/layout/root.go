package layout

import "strings"

// Internal holds hourgate's own state.
const Internal = "_hourgate"

// RootIDs has an empty file for each id that the storage root has had. The file's name is the id.
const RootIDs = Internal + "/ids"

// Sources has a folder for each source that has ever started in the root.
const Sources = Internal + "/sources"

// RootTopic has one partition. It says which storage root the deployment's state in Kafka belongs to.
func RootTopic(deployment string) string { return deployment + ".root" }

// SourceOf returns the source whose commits topic this is, if it is one of the deployment's.
func SourceOf(deployment, topic string) (source string, ok bool) {
	source, ok = strings.CutPrefix(topic, Source{deployment: deployment}.CommitsTopic())
	return source, ok && !strings.Contains(source, ".")
}
