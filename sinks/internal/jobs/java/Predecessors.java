package hourgate;

import java.io.IOException;
import java.util.Collections;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A killed attempt cannot stop its job on YARN, so the next attempt does. */
final class Predecessors {
  private Predecessors() {}

  static void kill(Configuration conf, String tag) throws IOException, YarnException {
    EnumSet<YarnApplicationState> live = EnumSet.complementOf(
        EnumSet.of(YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED));
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(new YarnConfiguration(conf));
      yarn.start();
      for (ApplicationReport application : yarn.getApplications(Collections.singleton("MAPREDUCE"), live)) {
        if (application.getApplicationTags().contains(tag)) {
          yarn.killApplication(application.getApplicationId());
          System.out.println("hourgate: killed " + application.getApplicationId() + ", which an earlier attempt left");
        }
      }
    }
  }
}
