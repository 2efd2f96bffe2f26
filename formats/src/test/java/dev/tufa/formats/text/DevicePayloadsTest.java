package dev.tufa.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Messages in the shapes that real devices send. In them ' stands for ". */
class DevicePayloadsTest {
  private static final Schema SCHEMA =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("device", DataType.VARCHAR),
          new Column("sensor", DataType.VARCHAR),
          new Column("value", DataType.DOUBLE));
  private static final String TASMOTA =
      "{'Time':'1970-01-01T00:00:01','DS18B20-1':{'Id':'0A','Temperature':20.5},"
          + "'DS18B20-2':{'Id':'0B','Temperature':-3},'ENERGY':{'Power':[40,2]},"
          + "'PMS5003':{'PM2.5':7},'TempUnit':'C'}";
  private static final String TELEGRAF =
      "{'fields':{'used':1.5,'free':2},'name':'mem','tags':{'host':'a'},'timestamp':1700000000}";

  /** The rows, and then what was rejected. Options are written as a=b;c=d. */
  private static List<String> decode(String options, String message) {
    return decode(decoder(options), message.replace('\'', '"').getBytes(UTF_8));
  }

  private static MessageDecoder decoder(String options) {
    Settings settings = new Settings(Splitter.on(';').withKeyValueSeparator('=').split(options));
    MessageDecoder decoder = MessageDecoder.factory(SCHEMA, settings).get();
    settings.refuseUnread();
    return decoder;
  }

  private static List<String> decode(MessageDecoder decoder, byte[] bytes) {
    BatchBuilder builder = new BatchBuilder(SCHEMA);
    List<String> rejected = new ArrayList<>();
    decoder.decode(bytes, 0, bytes.length, builder, (text, cause) -> rejected.add(cause));
    Batch rows = builder.build();
    List<String> lines = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      lines.add(
          Arrays.stream(rows.row(row)).map(v -> v == null ? "-" : "" + v).collect(joining(" ")));
    }
    lines.addAll(rejected);
    return lines;
  }

  @Test
  void tasmota() {
    assertThat(decode("path.value=$.ENERGY.Power[0]", TASMOTA)).containsExactly("1000 - - 40.0");
    assertThat(decode("path.value=$.PMS5003.\"PM2.5\"", TASMOTA)).containsExactly("1000 - - 7.0");
    assertThat(decode("rows=$.*;path.sensor=@key;path.value=@.Temperature", TASMOTA))
        .containsExactly("1000 - DS18B20-1 20.5", "1000 - DS18B20-2 -3.0");
    assertThat(decode("rows=$.ENERGY.Power[*];path.sensor=@key;path.value=@", TASMOTA))
        .containsExactly("1000 - 0 40.0", "1000 - 1 2.0");
  }

  @Test
  void zigbee2mqtt() {
    assertThat(
            decode(
                "path.time=$.last_seen;path.device=$.device.friendlyName;path.value=$.temperature",
                "{'battery':97,'device':{'friendlyName':'hall','model':'TH01'},'linkquality':84,"
                    + "'last_seen':'1970-01-01T01:00:02+01:00','temperature':19.25,'update':{'state':null}}"))
        .containsExactly("2000 hall - 19.25");
  }

  @Test
  void shelly() {
    assertThat(
            decode(
                "rows=$.params.*;path.time=$.params.ts;path.device=$.src;path.sensor=@key;path.value=@.apower",
                "{'src':'plug','dst':'plug/events','method':'NotifyStatus','params':{'ts':1700000000.21,"
                    + "'switch:0':{'id':0,'apower':12.5},'cloud':{'connected':true}}}"))
        .containsExactly("1700000000210 plug switch:0 12.5");
    assertThat(decode("format=value", "21.50")).containsExactly("- - - 21.5");
    assertThat(decode("format=value;value_column=sensor", "on\r\n'off'\n\n"))
        .containsExactly("- - on -", "- - off -");
    assertThat(decode("format=value", "offline").get(0))
        .contains("'offline' is not a valid DOUBLE");
  }

  @Test
  void telegraf() {
    assertThat(decode("path.time=$.timestamp;path.value=$.fields.used", TELEGRAF + "\n" + TELEGRAF))
        .containsExactly("1700000000000 - - 1.5", "1700000000000 - - 1.5");
    assertThat(
            decode(
                "rows=$.metrics[*].fields.*;path.time=@^^.timestamp;path.device=@^^.tags.host;path.sensor=@key;path.value=@",
                "{'metrics':[" + TELEGRAF + "]}"))
        .containsExactly("1700000000000 a used 1.5", "1700000000000 a free 2.0");
    String lines =
        "cpu,device=a\\ b value=1i,sensor='x y' 1700000000123456789\nmem free=2\ncpu value=3";
    assertThat(decode("format=influx;measurement=cpu", lines))
        .containsExactly("1700000000123 a b x y 1.0", "- - - 3.0");
    assertThat(decode("format=influx", lines).get(2)).startsWith("No field is one of the columns");
  }

  @Test
  void readingsTakeWhatIsAroundThemAndFailAlone() {
    assertThat(
            decode(
                "rows=$.readings[*]",
                "[{'readings':[{'value':1},{'value':'x'},{'value':3,'device':'own'}],'device':'gw'},"
                    + "{'readings':[]},{'other':1}]\n{broken\n{'readings':[{'value':4}]}"))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("- gw - 1.0"),
            row -> assertThat(row).isEqualTo("- own - 3.0"),
            row -> assertThat(row).isEqualTo("- - - 4.0"),
            cause -> assertThat(cause).contains("'x' is not a valid DOUBLE"),
            cause -> assertThat(cause).startsWith("The paths find none"),
            cause -> assertThat(cause).startsWith("Invalid JSON"));
    assertThat(
            decode("rows=$[*];path.time=@[0];path.value=@[-1]", "[[1700000000,1],[1700000001,2]]"))
        .containsExactly("1700000000000 - - 1.0", "1700000001000 - - 2.0");
  }

  @Test
  void aLongValueBesideManyRowsIsBounded() {
    String message = "{'device':'" + "x".repeat(500_000) + "','r':[" + "1,".repeat(200_000) + "1]}";
    assertThat(decode("rows=$.r[*];path.value=@", message))
        .hasSizeLessThan(40)
        .last()
        .asString()
        .contains("The rest are left out");
  }

  @Test
  void optionsThatCannotWorkAreRefused() {
    assertThatThrownBy(() -> decoder("path.nope=$.a")).hasMessageContaining("one of the columns");
    assertThatThrownBy(() -> decoder("path.value=a.b")).hasMessageContaining("a path such as");
    assertThatThrownBy(() -> decoder("path.value=$.a[*]")).hasMessageContaining("give rows");
    assertThatThrownBy(() -> decoder("path.value=@^.a")).hasMessageContaining("inside the message");
    assertThatThrownBy(() -> decoder("format=csv;rows=$.a")).hasMessageContaining("rows");
    assertThatThrownBy(() -> decoder("format=value;value_column=x")).hasMessageContaining("time,");
  }

  @Test
  void damagedMessagesAreRejectedAndThrowNothing() {
    Random random = new Random(22);
    for (List<String> example :
        List.of(
            List.of("rows=$.*;path.sensor=@key;path.value=@.Temperature", TASMOTA),
            List.of(
                "rows=$[*].fields.*;path.value=@;path.time=@^^.timestamp", "[" + TELEGRAF + "]"),
            List.of("format=influx", "cpu,device=a\\ b value=1e3,sensor='x\\'' 1700000000\n"),
            List.of("format=value", "'21.5'\n-1e3"))) {
      MessageDecoder decoder = decoder(example.get(0));
      byte[] whole = example.get(1).replace('\'', '"').getBytes(UTF_8);
      List<String> expected = decode(decoder, whole);
      for (int round = 0; round < 3000; round++) {
        byte[] bytes = Arrays.copyOf(whole, whole.length - random.nextInt(3));
        for (int changes = random.nextInt(4); changes >= 0; changes--) {
          bytes[random.nextInt(bytes.length)] =
              random.nextBoolean() ? whole[random.nextInt(whole.length)] : (byte) random.nextInt();
        }
        decode(decoder, bytes);
      }
      assertThat(decode(decoder, whole)).isNotEmpty().isEqualTo(expected);
    }
  }
}
