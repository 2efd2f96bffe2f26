package dev.tufa.bench.queries;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Made-up hosts that each send a row every 10 s: a site, seven readings with 0 to 3 decimals (slow
 * walks, a set point, a meter and noise) and a state. It stands on one row at a time.
 */
final class Fleet {
  static final int HOSTS = 400;
  static final String COLUMNS =
      "time TIMESTAMP, host VARCHAR, site VARCHAR, cpu DOUBLE, memory DOUBLE, temperature DOUBLE,"
          + " pressure DOUBLE, target DOUBLE, energy DOUBLE, latency DOUBLE, state VARCHAR";

  private static final long START = 1_767_225_600_000L; // 2026-01-01
  private static final double[] SCALES = {10, 100, 100, 1000, 1, 1000, 10};

  final double[] readings = new double[SCALES.length];
  long time;
  String host = "";
  String site = "";
  String state = "";

  private final SplittableRandom random = new SplittableRandom(18);
  private final String[] hosts;
  private final String[] sites =
      IntStream.range(0, 20).mapToObj(i -> "site-" + i).toArray(String[]::new);
  private final double[][] levels;
  private long row;

  Fleet(int hostCount) {
    hosts = IntStream.range(0, hostCount).mapToObj(i -> "host-" + i).toArray(String[]::new);
    levels = new double[hostCount][];
    for (int i = 0; i < hostCount; i++) {
      levels[i] = new double[] {random.nextDouble(20, 60), 50, 21, 1.013, 20, 1000, 0};
    }
  }

  void next() {
    int number = (int) (row % hosts.length);
    time = START + row++ / hosts.length * 10_000;
    host = hosts[number];
    site = sites[number % sites.length];
    double[] level = levels[number];
    level[0] += (40 - level[0]) / 500 + random.nextGaussian() / 2;
    level[1] += (50 - level[1]) / 5000 + random.nextGaussian() / 20;
    level[2] += (21 - level[2]) / 5000 + random.nextGaussian() / 50;
    level[3] += (1.013 - level[3]) / 5000 + random.nextGaussian() / 1000;
    level[4] = random.nextInt(5000) == 0 ? random.nextInt(18, 25) : level[4];
    level[5] += random.nextDouble(0.05);
    level[6] = 20 + 3 * random.nextGaussian();
    for (int i = 0; i < readings.length; i++) {
      readings[i] = (double) Math.round(level[i] * SCALES[i]) / SCALES[i];
    }
    readings[0] = random.nextInt(20_000) == 0 ? 99.5 : readings[0];
    state = readings[0] > 60 ? "busy" : "ok";
  }

  static Path writeCsv(Path folder, int rows) throws IOException {
    Path file = folder.resolve("fleet.csv");
    Fleet fleet = new Fleet(HOSTS);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write(COLUMNS.replaceAll(" [A-Z]+| ", "") + "\n");
      StringBuilder line = new StringBuilder();
      String time = "";
      for (int row = 0; row < rows; row++) {
        fleet.next();
        time = row % HOSTS == 0 ? Values.format(DataType.TIMESTAMP, fleet.time) : time;
        line.setLength(0);
        line.append(time).append(',').append(fleet.host).append(',').append(fleet.site);
        for (double reading : fleet.readings) {
          line.append(',').append(reading);
        }
        out.append(line.append(',').append(fleet.state).append('\n'));
      }
    }
    return file;
  }
}
