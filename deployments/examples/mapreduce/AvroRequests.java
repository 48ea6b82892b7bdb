package example;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.avro.mapreduce.AvroKeyOutputFormat;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;

/** Writes each request's host and sequence number as Avro. */
public class AvroRequests {
  static final Schema REQUEST =
      SchemaBuilder.record("Request").fields().requiredString("hostname").requiredLong("sequence").endRecord();

  public void configure(Job job) {
    job.setMapperClass(ToAvro.class);
    job.setNumReduceTasks(0);
    job.setOutputFormatClass(AvroKeyOutputFormat.class);
    AvroJob.setOutputKeySchema(job, REQUEST);
  }

  public static class ToAvro extends Mapper<LongWritable, Text, AvroKey<GenericRecord>, NullWritable> {
    private final ObjectMapper json = new ObjectMapper();

    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      JsonNode fields = json.readTree(line.toString());
      GenericRecord request = new GenericData.Record(REQUEST);
      request.put("hostname", fields.path("hostname").asText());
      request.put("sequence", fields.path("sequence").asLong());
      context.write(new AvroKey<>(request), NullWritable.get());
    }
  }
}
