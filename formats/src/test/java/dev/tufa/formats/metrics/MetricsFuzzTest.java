package dev.tufa.formats.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.sun.management.ThreadMXBean;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Damages valid requests. Each must be read or refused, and allocate no more than its size and the
 * room that it was granted account for. {@code -Dtufa.rounds=N -Dseed=N} makes a longer run.
 */
class MetricsFuzzTest {
  private static final int ROUNDS = Integer.getInteger("tufa.rounds", 3000);
  private static final long SEED = Long.getLong("seed", 22);
  private static final int ROOM_BYTES = 1 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final byte[] TELLING = "\0\1\177\"\\,= \n{[-e9".getBytes(UTF_8);

  private interface Reader {
    List<Batch> read(byte[] body, Room room, Receipt receipt);
  }

  record Protocol(String name, Reader reader, byte[] example, int rows) {
    @Override
    public String toString() {
      return name;
    }
  }

  /** Field numbers and values take turns. A Long is written as 8 bytes, an Integer as a varint. */
  private static byte[] message(Object... fields) {
    byte[] all = {};
    for (int i = 0; i < fields.length; i += 2) {
      UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
      Object value = fields[i + 1];
      if (value instanceof Integer whole) {
        field.addVarint(whole);
      } else if (value instanceof Number wide) {
        field.addFixed64(
            wide instanceof Double real ? Double.doubleToLongBits(real) : wide.longValue());
      } else {
        field.addLengthDelimited(
            ByteString.copyFrom(
                value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value));
      }
      all =
          Bytes.concat(
              all,
              UnknownFieldSet.newBuilder()
                  .addField((Integer) fields[i], field.build())
                  .build()
                  .toByteArray());
    }
    return all;
  }

  static Stream<Protocol> protocols() {
    byte[] sample = message(1, 1.5, 2, 1000);
    byte[] series =
        message(
            1,
            message(1, "job", 2, "é\"\n"),
            1,
            message(1, "__name__", 2, "up"),
            2,
            sample,
            3,
            sample,
            4,
            sample);
    long nanos = 1_700_000_000_000_000_000L;
    byte[] list =
        message(
            5,
            message(
                1,
                message(3, 7),
                1,
                message(6, message(1, message(1, "k", 2, message(7, "raw"))))));
    byte[] pair = message(1, "a.b", 2, list);
    byte[] number = message(1, message(7, pair, 3, nanos, 4, 2.5, 5, sample), 2, 1, 3, 1);
    byte[] buckets =
        message(1, message(9, pair, 3, nanos, 4, 3L, 5, 1.0, 6, new byte[16], 7, 0.5), 2, 2);
    byte[] summary = message(1, message(3, nanos, 4, 3L, 6, message(1, 0.5, 2, 1.0)));
    byte[] scope =
        message(
            1, message(1, "lib", 3, pair),
            2, message(1, "c", 3, "{x}/s", 7, number),
            2, message(1, "h", 9, buckets),
            2, message(1, "s", 11, summary));
    String json =
        """
        {'resourceMetrics':[{'resource':{'attributes':[{'key':'k','value':{'arrayValue':{'values':[{'doubleValue':1e3}]}}}]},
        'scopeMetrics':[{'metrics':[{'name':'g','unit':'1','gauge':{'dataPoints':[{'timeUnixNano':'1000000','asInt':1}]}},
        {'name':'h','histogram':{'aggregationTemporality':1,'dataPoints':[{'timeUnixNano':2000000,'count':'2',
        'bucketCounts':['1',1],'explicitBounds':[0.5]}]}}]}]}]}""";
    return Stream.of(
        new Protocol(
            "remote write 1.0",
            remoteWrite(RemoteWrite.Version.V1),
            message(1, series, 1, series, 3, sample),
            2),
        new Protocol(
            "remote write 2.0",
            remoteWrite(RemoteWrite.Version.V2),
            message(
                4,
                "",
                4,
                "__name__",
                4,
                "up",
                4,
                "job",
                5,
                message(1, new byte[] {1, 2, 3, 2}, 2, sample, 2, sample)),
            2),
        new Protocol(
            "OTLP in protobuf",
            (body, room, receipt) -> List.of(checked(Otlp.readProtobuf(body, room, receipt))),
            message(1, message(1, message(1, pair), 2, scope)),
            9),
        new Protocol(
            "OTLP in JSON",
            (body, room, receipt) -> List.of(checked(Otlp.readJson(body, room, receipt))),
            json.replace('\'', '"').getBytes(UTF_8),
            5),
        new Protocol(
            "line protocol",
            (body, room, receipt) ->
                InfluxWrite.read(
                        body, TimeUnit.SECONDS, 0, name -> Measurement.Target.NEW, room, receipt)
                    .stream()
                    .map(Measurement::rows)
                    .toList(),
            "# c\na\\ b,t=x\\,é f=1.5,i=-2i,s=\"q\\\"\n\",b=t 17\r\na\\ b u=3u,f=-1e-3\nc,k=v f=0\n"
                .getBytes(UTF_8),
            3));
  }

  private static Reader remoteWrite(RemoteWrite.Version version) {
    return (body, room, receipt) ->
        List.of(checked(RemoteWrite.read(body, version, room, receipt)));
  }

  private static Batch checked(Samples samples) {
    Batch rows = samples.rows();
    try {
      for (int row = 0; row < Math.min(rows.size(), 20); row++) {
        assertThat(JSON.readTree(rows.texts(Samples.LABELS).text(row)).isObject()).isTrue();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** The number of rows, or -1 if the request is refused. */
  private static int read(Protocol protocol, byte[] body) {
    int[] granted = {0};
    Room room =
        new Room(
            bytes -> {
              granted[0] += bytes;
              if (granted[0] > ROOM_BYTES) {
                throw new TufaException(ErrorCode.LIMIT_EXCEEDED, "No room");
              }
            });
    try {
      int count = 0;
      for (Batch rows : protocol.reader.read(body, room, new Receipt())) {
        for (int row = 0; row < rows.size(); row++, count++) {
          assertThat(rows.row(row)[0]).isNotNull();
        }
      }
      return count;
    } catch (TufaException e) {
      assertThat(e.code()).isIn(ErrorCode.INVALID_VALUE, ErrorCode.LIMIT_EXCEEDED);
      return -1;
    }
  }

  private static byte[] damaged(byte[] whole, Random random) {
    byte[] bytes = whole.clone();
    for (int changes = random.nextInt(3); changes >= 0 && bytes.length > 0; changes--) {
      int at = random.nextInt(bytes.length);
      switch (random.nextInt(8)) {
        case 0 -> bytes = Arrays.copyOf(bytes, at);
        case 1 ->
            bytes =
                Bytes.concat(
                    Arrays.copyOf(bytes, at),
                    Arrays.copyOfRange(whole, random.nextInt(whole.length), whole.length));
        case 2 ->
            Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(10)), (byte) 0xFF);
        case 3, 4 -> bytes[at] = TELLING[random.nextInt(TELLING.length)];
        default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      }
    }
    return bytes;
  }

  @ParameterizedTest
  @MethodSource("protocols")
  void aDamagedRequestIsReadOrRefusedInLittleMemory(Protocol protocol) {
    assertThat(read(protocol, protocol.example)).isEqualTo(protocol.rows);
    read(protocol, new byte[] {10}); // Loading the classes of a refusal allocates too.
    Random random = new Random(SEED);
    List<Integer> outcomes = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      byte[] body = damaged(protocol.example, random);
      long before = THREADS.getCurrentThreadAllocatedBytes();
      try {
        outcomes.add(read(protocol, body));
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(4 << 20);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("The request was " + HexFormat.of().formatHex(body), e);
      }
    }
    assertThat(outcomes).contains(protocol.rows).anyMatch(rows -> rows < protocol.rows);
  }

  @ParameterizedTest
  @MethodSource("protocols")
  void aRequestBeyondItsRoomIsRefused(Protocol protocol) {
    byte[][] copies = new byte[30_000][];
    Arrays.fill(copies, protocol.example);
    assertThat(read(protocol, Bytes.concat(copies))).isEqualTo(-1);
  }
}
