package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.datatypes.MqttClientIdentifier;
import com.hivemq.client.mqtt.exceptions.ConnectionClosedException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAckReasonCode;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.connectors.worker.Authorities;
import dev.tufa.formats.text.Settings;
import io.reactivex.functions.Consumer;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The options that MQTT sources and sinks share, and the choice of the protocol's version. */
public final class MqttBroker {
  /** Brokers need accept no more than 23 letters and digits. */
  private static final int CLIENT_ID_CHARS = 23;

  private final String host;
  private final int port;
  private final boolean tls;
  private final @Nullable TrustManagerFactory authorities;
  private final MqttClientIdentifier clientId;
  private final Optional<Protocol.Login> login;
  private @Nullable String version;
  private @Nullable MqttLink lastReading;

  /** {@code id} is the same across restarts, and names the session unless the user does. */
  public MqttBroker(String id, Settings options, FileAccess files) {
    tls = options.flag("tls", false);
    authorities = Authorities.of(options, files);
    if (authorities != null && !tls) {
      throw options.invalid("ca_file", "given with tls = true");
    }
    host = options.text("host", "127.0.0.1");
    if (!host.matches("[\\w.-]+|[\\p{XDigit}.]*(:[\\p{XDigit}.]*){2,}(%\\w+)?")) {
      throw options.invalid("host", "a host name or an address");
    }
    port = (int) options.number("port", tls ? 8883 : 1883, 1, 65_535);
    String own = "tufa" + id.replace("-", "");
    clientId =
        Objects.requireNonNullElse(
            options.parsed("client_id", "a text that MQTT can carry", MqttClientIdentifier::of),
            MqttClientIdentifier.of(own.substring(0, Math.min(own.length(), CLIENT_ID_CHARS))));
    if (clientId.toString().isEmpty()) {
      throw options.invalid("client_id", "a name, or left out");
    }
    String user = options.find("user");
    byte[] password = options.text("password", "").getBytes(StandardCharsets.UTF_8);
    if (user == null && password.length > 0) {
      throw options.invalid("password", "given with the option user");
    }
    login = Optional.ofNullable(user).map(name -> new Protocol.Login(name, password));
    version = options.findChoice("protocol", "5", "3.1.1");
  }

  /** Keeps to MQTT 3.1.1, unless the user has named a version. */
  void preferMqtt3() {
    version = Objects.requireNonNullElse(version, "3.1.1");
  }

  String url() {
    return (tls ? "ssl" : "tcp")
        + "://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + port;
  }

  /** Equal for two clients that the broker would take for one. */
  public String session() {
    String name = host.toLowerCase(Locale.ROOT);
    return (name.matches("127\\.0\\.0\\.1|::1") ? "localhost" : name) + " " + port + " " + clientId;
  }

  /** Connects. With a receiver the session lasts, and without one it ends with the link. */
  MqttLink connect(@Nullable Consumer<Protocol.Arrival> receiver)
      throws IOException, InterruptedException {
    // A message with malformed MQTT 5 properties would come again for ever. 3.1.1 drops them.
    boolean tries5 =
        version == null ? lastReading == null || !lastReading.brokeMqtt5() : version.equals("5");
    try {
      return connect(tries5, receiver);
    } catch (IOException e) {
      if (version == null && tries5 && mayLackMqtt5(e.getCause())) {
        return connect(false, receiver);
      }
      throw e;
    }
  }

  /** Java's own TLS sockets show the certificate in this store. Netty's must be given it. */
  private static @Nullable KeyManagerFactory ownKeys() throws IOException {
    String store = System.getProperty("javax.net.ssl.keyStore");
    if (store == null) {
      return null;
    }
    char[] password = System.getProperty("javax.net.ssl.keyStorePassword", "").toCharArray();
    try {
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(KeyStore.getInstance(new File(store), password), password);
      return keys;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException("Cannot read javax.net.ssl.keyStore", e);
    }
  }

  private static boolean mayLackMqtt5(@Nullable Throwable failure) {
    return failure instanceof Mqtt5ConnAckException answer
        ? answer.getMqttMessage().getReasonCode()
            == Mqtt5ConnAckReasonCode.UNSUPPORTED_PROTOCOL_VERSION
        : failure instanceof ConnectionClosedException
            || failure instanceof Mqtt5DisconnectException;
  }

  private MqttLink connect(boolean mqtt5, @Nullable Consumer<Protocol.Arrival> receiver)
      throws IOException, InterruptedException {
    MqttClientBuilder client =
        MqttClient.builder()
            .identifier(clientId)
            .transportConfig()
            .serverHost(host)
            .serverPort(port)
            .sslConfig(
                tls
                    ? MqttClientSslConfig.builder()
                        .trustManagerFactory(authorities)
                        .keyManagerFactory(ownKeys())
                        .build()
                    : null)
            .socketConnectTimeout(MqttLink.TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .mqttConnectTimeout(MqttLink.TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .applyTransportConfig();
    MqttLink link = new MqttLink(client, mqtt5, url());
    lastReading = receiver == null ? null : link;
    try {
      link.connect(login, receiver);
      return link;
    } catch (IOException | InterruptedException e) {
      link.close();
      throw e;
    }
  }
}
