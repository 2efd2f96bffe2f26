package dev.tufa.bench.metrics;

import com.google.protobuf.CodedOutputStream;
import dev.tufa.bench.io.Program;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.regex.Pattern;
import org.xerial.snappy.Snappy;

/**
 * Remote write from hosts that each replay this machine's node-exporter, as if it were scraped
 * every 15 seconds. Each host starts at another scrape, and has a level of its own in each series
 * that moves, so that no server gains from hosts being alike.
 */
final class NodeFleet {
  /** Each host's first series has this value in the last round, and no other sample does. */
  static final double PLANTED = -123_456;

  private static final int SAMPLES_A_REQUEST = 2000;
  private static final int STEP_MILLIS = 15_000;
  private static final int STARTS = 40;
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)+)\"");
  private static final Map<String, String> HEADERS =
      Map.of("Content-Type", "application/x-protobuf", "Content-Encoding", "snappy");

  /** A host's labels sort between these two parts. */
  private record Series(byte[] labelsBefore, byte[] labelsAfter, double[] values) {
    double of(int host, int round) {
      double value = values[round + host % STARTS];
      if (host == 0 || values[0] == values[STARTS]) {
        return value;
      }
      double share =
          (HashCommon.murmurHash3(host * 31L + Double.hashCode(values[0])) >>> 11) * 0x1p-53;
      double shifted = value + Math.floor(values[0] * share);
      return Math.rint(value * 100) / 100 == value ? Math.rint(shifted * 100) / 100 : shifted;
    }
  }

  private final List<Series> series = new ArrayList<>();

  NodeFleet(int mostRounds) throws IOException, InterruptedException {
    int scrapes = mostRounds + STARTS;
    Map<String, double[]> values = new LinkedHashMap<>();
    try (Program exporter = Program.nodeExporter()) {
      for (int scrape = 0; scrape < scrapes; scrape++) {
        for (String line : exporter.call("/metrics", null, Map.of()).lines().toList()) {
          int space = line.lastIndexOf(' ');
          if (!line.startsWith("#")) {
            double[] own =
                values.computeIfAbsent(line.substring(0, space), key -> new double[scrapes]);
            own[scrape] = Double.parseDouble(line.substring(space + 1).replace("Inf", "Infinity"));
          }
        }
      }
    }
    for (Map.Entry<String, double[]> each : values.entrySet()) {
      TreeMap<String, String> labels = new TreeMap<>(Map.of("job", "node"));
      labels.put("__name__", each.getKey().replaceFirst("\\{.*", ""));
      LABEL
          .matcher(each.getKey())
          .results()
          .forEach(pair -> labels.put(pair.group(1), pair.group(2)));
      series.add(
          new Series(
              encode(labels.headMap("instance")),
              encode(labels.tailMap("instance")),
              each.getValue()));
    }
  }

  int seriesAHost() {
    return series.size();
  }

  private static byte[] encode(Map<String, String> labels) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (Map.Entry<String, String> label : labels.entrySet()) {
      out.writeTag(1, 2);
      out.writeUInt32NoTag(
          CodedOutputStream.computeStringSize(1, label.getKey())
              + CodedOutputStream.computeStringSize(2, label.getValue()));
      out.writeString(1, label.getKey());
      out.writeString(2, label.getValue());
    }
    out.flush();
    return bytes.toByteArray();
  }

  /** {@code generation} says, of a host in a round, how often it has been replaced by another. */
  Load load(int hosts, int rounds, IntBinaryOperator generation) throws IOException {
    long start = System.currentTimeMillis() - (long) rounds * STEP_MILLIS;
    byte[] buffer = new byte[SAMPLES_A_REQUEST * 1024];
    List<List<byte[]>> all = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      List<byte[]> requests = new ArrayList<>();
      CodedOutputStream out = CodedOutputStream.newInstance(buffer);
      for (int host = 0, samples = 0; host < hosts; host++) {
        String name =
            "node-%d-%d.example.com:9100".formatted(host, generation.applyAsInt(host, round));
        byte[] instance = encode(Map.of("instance", name));
        long millis = start + (long) round * STEP_MILLIS + (long) host * STEP_MILLIS / hosts;
        for (int i = 0; i < series.size(); i++) {
          double value = series.get(i).of(host, round);
          write(
              out,
              series.get(i),
              instance,
              millis,
              i == 0 && round == rounds - 1 ? PLANTED : value);
          if (++samples % SAMPLES_A_REQUEST == 0 || samples == hosts * series.size()) {
            requests.add(Snappy.compress(Arrays.copyOf(buffer, out.getTotalBytesWritten())));
            out = CodedOutputStream.newInstance(buffer);
          }
        }
      }
      all.add(requests);
    }
    return new Load("/api/v1/write", HEADERS, all, hosts * series.size());
  }

  private static void write(
      CodedOutputStream out, Series series, byte[] instance, long millis, double value)
      throws IOException {
    int sampleBytes =
        CodedOutputStream.computeDoubleSize(1, value)
            + CodedOutputStream.computeInt64Size(2, millis);
    out.writeTag(1, 2);
    out.writeUInt32NoTag(
        series.labelsBefore.length + instance.length + series.labelsAfter.length + 2 + sampleBytes);
    out.writeRawBytes(series.labelsBefore);
    out.writeRawBytes(instance);
    out.writeRawBytes(series.labelsAfter);
    out.writeTag(2, 2);
    out.writeUInt32NoTag(sampleBytes);
    out.writeDouble(1, value);
    out.writeInt64(2, millis);
  }
}
