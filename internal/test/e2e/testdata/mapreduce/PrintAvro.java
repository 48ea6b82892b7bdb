package example;

import java.io.File;
import java.io.IOException;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;

/** Prints the records of Avro files as JSON, one a line. */
public class PrintAvro {
  public static void main(String[] files) throws IOException {
    for (String file : files) {
      try (DataFileReader<Object> records = new DataFileReader<>(new File(file), new GenericDatumReader<>())) {
        records.forEach(System.out::println);
      }
    }
  }
}
