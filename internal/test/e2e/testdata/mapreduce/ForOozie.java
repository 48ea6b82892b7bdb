package example;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.LongSumReducer;
import org.apache.oozie.action.hadoop.OozieActionConfigurator;
import org.apache.oozie.action.hadoop.OozieActionConfiguratorException;

/** Counts lines under a label, with the old API. It is its own mapper, so tasks need Oozie's interface too. */
public class ForOozie extends MapReduceBase implements OozieActionConfigurator, Mapper<LongWritable, Text, Text, LongWritable> {
  private String label;

  @Override
  public void configure(JobConf conf) {
    label = conf.get("label");
    conf.setMapperClass(ForOozie.class);
    conf.setReducerClass(LongSumReducer.class);
    conf.setOutputKeyClass(Text.class);
    conf.setOutputValueClass(LongWritable.class);
  }

  @Override
  public void map(LongWritable offset, Text line, OutputCollector<Text, LongWritable> out, Reporter reporter) throws IOException {
    if (label == null) {
      throw new IOException("the mapper has no label");
    }
    out.collect(new Text(label), new LongWritable(1));
  }

  public static class Refuses implements OozieActionConfigurator {
    @Override
    public void configure(JobConf conf) throws OozieActionConfiguratorException {
      throw new OozieActionConfiguratorException("no schema", new IOException("the registry is down"));
    }
  }
}
