package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.postgres.PgType;
import dev.tufa.adapter.session.Role;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.postgres.wire.Bytes;
import dev.tufa.server.security.UsersFile;
import dev.tufa.testing.Sql;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sends damaged conversations to servers of its own, one with users and one without. Each must end
 * with no fault of the server's and little memory. {@code -Dseed=N -Drounds=N} runs others, or
 * more.
 */
class FuzzTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROUNDS = Integer.getInteger("rounds", 700);
  private static final long MAX_BYTES_PER_ROUND = 64 << 20;
  private static final int[] EDGES = {
    0, -1, -2, 1, 4, 0x7FFF, 0xFFFF, 50_000_000, Integer.MAX_VALUE, Integer.MIN_VALUE
  };
  private static final byte[] STARTUP =
      message('\0', 3 << 16, "user", "ana", "options", "-c TimeZone=GMT+1", "");
  private static final List<String> WORDS =
      List.of(
          ("( ) [ ] , ; . :: $1 $0 $a$ E'\\ '{' 'x' \" /* -- ~~ select from where as cast any = like unnest(a) array interval"
                  + " regclass int4[] timestamp operator collate with recursive set show copy stdin to declare cursor for fetch"
                  + " begin extract date_part current_setting pg_catalog end indkey 1 t")
              .split(" "));

  private final Random random = new Random(SEED);

  /** Strings end with a zero, and bytes follow their count. The first message has no type. */
  private static byte[] message(char type, Object... fields) {
    Bytes out = new Bytes();
    if (type != 0) {
      out.int8(type);
    }
    int start = out.extend(4);
    for (Object field : fields) {
      if (field instanceof String text) {
        out.text(type == 'd' || text.startsWith("c=") ? text : text + '\0');
      } else if (field instanceof Character letter) {
        out.int8(letter);
      } else if (field instanceof Short count) {
        out.int16(count);
      } else if (field instanceof byte[] bytes) {
        out.int32(bytes.length);
        out.add(bytes);
      } else {
        out.int32((Integer) field);
      }
    }
    out.setInt32(start, out.size() - start);
    return Arrays.copyOf(out.array(), out.size());
  }

  private List<byte[]> beforeLogin() {
    return switch (random.nextInt(4)) {
      case 0 -> List.of(message('\0', 80877102, 1, 2));
      case 1 -> List.of(message('\0', 80877104), message('\0', 80877103), STARTUP);
      default ->
          List.of(
              STARTUP,
              message('p', "SCRAM-SHA-256", "n,,n=,r=abc".getBytes(UTF_8)),
              message('p', "c=biws,r=abc,p=" + "A".repeat(43) + "="),
              message('Q', "SELECT 1"));
    };
  }

  private List<byte[]> afterLogin() {
    short none = 0;
    short one = 1;
    PgType type = PgType.values()[random.nextInt(PgType.values().length)];
    byte[] value = new byte[random.nextBoolean() ? Math.max(type.length, 0) : random.nextInt(30)];
    for (int i = 0; i < value.length; i++) {
      value[i] =
          (byte)
              (random.nextBoolean()
                  ? 0
                  : random.nextBoolean()
                      ? random.nextInt()
                      : "{},\"\\-:.19e".charAt(random.nextInt(11)));
    }
    return switch (random.nextInt(6)) {
      case 0 ->
          List.of(
              message(
                  'Q', "COPY t FROM STDIN " + (random.nextBoolean() ? "CSV DELIMITER E'\\t'" : "")),
              message('d', "2024-01-01 10:00:00+01\t\"a\\\\\"\t1e3\t{1.5,2}\n"),
              message('d', "2024-01-01\t\\x41\tNaN\t{}\n\\.\n"),
              message('c'));
      case 1 ->
          List.of(
              message('Q', "COPY t (d, a) FROM STDIN BINARY"),
              message(
                  'd',
                  "PGCOPY\n",
                  '\377',
                  "\r\n\0",
                  0,
                  0,
                  (short) 2,
                  new byte[8],
                  value,
                  (short) -1),
              message('c'));
      case 2 ->
          List.of(
              message(
                  'Q',
                  random
                      .ints(1 + random.nextInt(7), 0, WORDS.size())
                      .mapToObj(WORDS::get)
                      .collect(joining(" ", random.nextBoolean() ? "select " : "", ""))));
      default ->
          List.of(
              message(
                  'P',
                  "s",
                  random.nextBoolean() ? "SELECT $1" : "INSERT INTO t (v) VALUES ($1)",
                  one,
                  random.nextInt(4) == 0 ? type.arrayOid : type.oid),
              message('D', 'S', "s"),
              message(
                  'B',
                  "p",
                  "s",
                  one,
                  (short) random.nextInt(2),
                  one,
                  value,
                  one,
                  (short) random.nextInt(2)),
              message('D', 'P', "p"),
              message('E', "p", 1),
              message('B', "", "s", none, one, -1, none),
              message('E', "", 0),
              message('C', 'P', "p"),
              message('S'));
    };
  }

  private byte[] damaged(List<byte[]> whole) {
    List<byte[]> messages = new ArrayList<>(whole.stream().map(byte[]::clone).toList());
    for (int blows = random.nextInt(4); blows > 0; blows--) {
      int which = random.nextInt(messages.size());
      byte[] bytes = messages.get(which);
      switch (bytes.length < 5 ? 0 : random.nextInt(5)) {
        case 0 -> messages.add(random.nextInt(messages.size()), bytes);
        case 1 -> messages.set(which, Arrays.copyOf(bytes, random.nextInt(bytes.length)));
        case 2 ->
            ByteBuffer.wrap(bytes)
                .putInt(random.nextInt(bytes.length - 3), EDGES[random.nextInt(EDGES.length)]);
        default -> bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
    }
    return com.google.common.primitives.Bytes.concat(messages.toArray(byte[][]::new));
  }

  /** All that the server says until it hangs up. It is a hang if that takes a minute. */
  private static String answer(TestServer server, byte[] start, byte[] rest) throws IOException {
    ByteArrayOutputStream answer = new ByteArrayOutputStream();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.address().getPort())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(com.google.common.primitives.Bytes.concat(start, rest));
      socket.shutdownOutput();
      socket.getInputStream().transferTo(answer);
    } catch (SocketException reset) {
      // It hung up on bytes that it had not read.
    }
    return answer.toString(UTF_8);
  }

  private static Map<Long, Long> allocated() {
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long[] ids = threads.getAllThreadIds();
    long[] bytes = threads.getThreadAllocatedBytes(ids);
    return IntStream.range(0, ids.length)
        .boxed()
        .collect(Collectors.toMap(i -> ids[i], i -> bytes[i]));
  }

  private List<String> fuzz(TestServer server, byte[] start, Supplier<List<byte[]>> conversations)
      throws IOException {
    List<String> answers = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes = damaged(conversations.get());
      String what =
          "seed %d, round %d: %s"
              .formatted(SEED, round, new String(bytes, UTF_8).replaceAll("\\p{Cntrl}", "~"));
      Map<Long, Long> before = allocated();
      String answer = answer(server, start, bytes);
      assertThat(answer).as(what).doesNotContain("CXX000");
      assertThat(
              allocated().entrySet().stream()
                  .mapToLong(each -> each.getValue() - before.getOrDefault(each.getKey(), 0L))
                  .sum())
          .as(what)
          .isLessThan(MAX_BYTES_PER_ROUND);
      answers.add(answer);
    }
    server.awaitRunning(0);
    return answers;
  }

  @Test
  void nothingGetsPastALogin(@TempDir Path data) throws Exception {
    new UsersFile(data).put("ana", Role.ADMIN, "not guessed");
    try (TestServer server = new TestServer(data, Limits.DEFAULT)) {
      assertThat(fuzz(server, new byte[0], this::beforeLogin))
          .anyMatch(answer -> answer.contains("C28P01"))
          .noneMatch(answer -> answer.contains("server_version"));
      assertThat(server.http("/health", null).statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aClientThatHasLoggedInHarmsOnlyItself() throws Exception {
    try (TestServer server = new TestServer();
        Connection other = Clients.pgjdbc(server)) {
      Sql.lastLines(
          other,
          "CREATE TABLE t (time timestamptz, v text, d float8, a numeric[])",
          "SELECT 1 + 1 FROM pg_class WHERE relname ~ 'x'");
      List<String> answers = fuzz(server, STARTUP, this::afterLogin);
      for (String seen :
          List.of("COPY 2", "INSERT 0 1", "SELECT 1", "C08P01", "C22P03", "C54000")) {
        assertThat(answers).as(seen).anyMatch(answer -> answer.contains(seen));
      }
      assertThat(Sql.lastLines(other, "SELECT count(*) > 0 FROM t")).containsExactly("t");
    }
  }
}
