package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.subethamail.smtp.RejectException;
import org.subethamail.smtp.auth.EasyAuthenticationHandlerFactory;
import org.subethamail.smtp.auth.LoginFailedException;
import org.subethamail.smtp.server.SMTPServer;

class EmailTest {
  private static final String TO = ", to = 'ops@example.invalid'";
  private static final String LOGIN = ", user = 'tufa', password = 'open-sesame'";
  private static final char[] STORE_PASSWORD = "changeit".toCharArray();

  @TempDir static Path folder;
  private static SSLContext tls;
  private static String trust;

  private final List<String> logins = new CopyOnWriteArrayList<>();
  private Hosts tufa;
  private Mailbox mailbox;

  /** It is for 127.0.0.1, and not for the name localhost. */
  @BeforeAll
  static void makeCertificate() throws Exception {
    Path file = folder.resolve("server.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                "smtp",
                "-dname",
                "CN=smtp",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.toString(),
                "-storepass",
                new String(STORE_PASSWORD))
            .start();
    assertThat(keytool.waitFor()).isZero();
    KeyStore store = KeyStore.getInstance("PKCS12");
    try (InputStream in = Files.newInputStream(file)) {
      store.load(in, STORE_PASSWORD);
    }
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, STORE_PASSWORD);
    tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    String pem = Base64.getMimeEncoder().encodeToString(store.getCertificate("smtp").getEncoded());
    Files.writeString(
        folder.resolve("ca.pem"),
        "-----BEGIN CERTIFICATE-----\n" + pem + "\n-----END CERTIFICATE-----\n");
    trust = ", ca_file = '" + folder.resolve("ca.pem") + "'";
  }

  @BeforeEach
  void open() throws SQLException {
    tufa = new Hosts(null, "http://127.0.0.1:8765");
    tufa.run(Hosts.ALERT);
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    mailbox.close();
  }

  private SMTPServer.Builder withLogin(SMTPServer.Builder server) {
    return server
        .requireAuth()
        .authenticationHandlerFactory(
            new EasyAuthenticationHandlerFactory(
                (user, password, context) -> {
                  logins.add(user);
                  if (!password.equals("open-sesame")) {
                    throw new LoginFailedException();
                  }
                }));
  }

  private void serveStartTls() {
    mailbox =
        new Mailbox(
            server -> withLogin(server).enableTLS().requireTLS().startTlsSocketFactory(tls, false));
  }

  private void sink(String options) throws SQLException {
    tufa.run("CREATE OR REPLACE SINK mail FROM cpu_high WITH (" + options + ")");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itLogsInOverTls(boolean implicit) throws Exception {
    if (implicit) {
      mailbox = new Mailbox(server -> withLogin(server).serverSocketFactory(tls));
    } else {
      serveStartTls();
    }
    sink(mailbox.options() + TO + LOGIN + trust + (implicit ? ", tls = 'implicit'" : ""));
    tufa.report(97, "db1");
    eventually(() -> assertThat(mailbox.taken).hasSize(1));
    Mailbox.Mail mail = mailbox.taken.get(0);
    assertThat(mail.subject())
        .isEqualTo(
            "[RAISED, warning] cpu_high is raised for host db1: cpu is 97 (rule: cpu > 90).");
    assertThat(mail.text())
        .startsWith(mail.subject())
        .contains("http://127.0.0.1:8765/#chart?stream=metrics");
    assertThat(mail.message().getFrom()[0]).hasFieldOrPropertyWithValue("personal", "Tüfa");
    assertThat(tufa.text("ALTER SINK mail TEST")).matches("delivered, .* answered 250 Queued");
  }

  @Test
  void thePasswordGoesOnlyToAServerThatProvesItself() throws Exception {
    serveStartTls();
    sink(mailbox.options() + TO + LOGIN);
    assertThat(tufa.text("ALTER SINK mail TEST"))
        .startsWith("failed")
        .contains("certification path");
    sink(mailbox.options().replace("127.0.0.1", "localhost") + TO + LOGIN + trust);
    assertThat(tufa.text("ALTER SINK mail TEST")).startsWith("failed").contains("localhost");
    mailbox.close();
    mailbox = new Mailbox(this::withLogin);
    sink(mailbox.options() + TO + LOGIN);
    assertThat(tufa.text("ALTER SINK mail TEST")).startsWith("refused").contains("set tls = false");
    assertThat(logins).isEmpty();
  }

  @Test
  void aWrongPasswordKeepsTheRows() throws Exception {
    serveStartTls();
    sink(mailbox.options() + TO + trust + ", user = 'tufa', password = 'mistyped'");
    tufa.report(97, "db1");
    eventually(() -> assertThat(tufa.status()).startsWith("failing, 1, ").contains("535"));
    assertThat(tufa.text("EXPLAIN SINK mail")).doesNotContain("mistyped");
    sink(mailbox.options() + TO + trust + LOGIN);
    eventually(() -> assertThat(mailbox.taken).hasSize(1));
  }

  @Test
  void oneBadAddressIsReportedAndTheOthersGetTheMail() throws Exception {
    mailbox = new Mailbox(server -> server);
    sink(mailbox.options() + ", tls = false, to = 'nobody@example.invalid'");
    tufa.report(97, "db1");
    eventually(
        () ->
            assertThat(tufa.status()).startsWith("failing, 1, ").endsWith("550 No such user here"));
    sink(
        mailbox.options()
            + ", tls = false, to = 'a@example.invalid, nobody@example.invalid, b@example.invalid'");
    eventually(
        () ->
            assertThat(tufa.status())
                .startsWith("running, 0, ")
                .contains("nobody@example.invalid: 550"));
    assertThat(mailbox.taken)
        .map(Mailbox.Mail::recipients)
        .containsExactly(List.of("a@example.invalid", "b@example.invalid"));
  }

  @Test
  void aMailThatIsPutOffComesAgainAndOneThatIsRefusedHoldsUpNoOther() throws Exception {
    mailbox = new Mailbox(server -> server);
    mailbox.guard =
        mail -> {
          throw new RejectException(451, "Try later");
        };
    sink(mailbox.options() + TO + ", tls = false");
    tufa.report(97, "spam", "db1");
    eventually(
        () -> assertThat(tufa.status()).startsWith("retrying, 2, ").contains("451 Try later"));
    mailbox.guard =
        mail -> {
          if (mail.text().contains("spam")) {
            throw new RejectException(554, "Unwanted");
          }
        };
    eventually(() -> assertThat(tufa.status()).startsWith("running, 0, ").endsWith("554 Unwanted"));
    assertThat(mailbox.taken)
        .singleElement()
        .extracting(Mailbox.Mail::subject)
        .asString()
        .contains("db1");
  }

  @Test
  void aValueMakesNoHeaderAndAStormIsOneMail() throws Exception {
    mailbox = new Mailbox(server -> server);
    sink(mailbox.options() + TO + ", tls = false, group_for = 1 HOUR");
    tufa.report(97, "罐\r\nBcc: x@example.invalid\r\n.\r\n=?UTF-8?Q?hidden?= <b>");
    eventually(() -> assertThat(mailbox.taken).hasSize(1));
    Mailbox.Mail first = mailbox.taken.get(0);
    assertThat(first.recipients()).containsExactly("ops@example.invalid");
    assertThat(first.message().getHeader("Bcc")).isNull();
    assertThat(first.message().getContentType()).startsWith("text/plain");
    assertThat(first.subject()).contains("罐 Bcc: x@example.invalid . = ?UTF-8?Q?hidden?= <b>");

    tufa.report(97, Hosts.fleet("a", 250));
    tufa.report(97, Hosts.fleet("b", 250));
    tufa.run("DROP SINK mail");
    assertThat(mailbox.taken).hasSize(2);
    assertThat(mailbox.taken.get(1).subject()).isEqualTo("500 raised: cpu_high");
    assertThat(mailbox.taken.get(1).text())
        .contains(Hosts.fleet("host a", 250))
        .contains(Hosts.fleet("host b", 250));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ""                                               | to is required
      , to = 'ops'                                     | e-mail addresses
      , to = 'a@example.invalid', user = 'u'           | password is required
      , to = 'a@example.invalid', tls = 'maybe'        | 'starttls', 'implicit'
      , to = 'a@example.invalid', ca_file = 'none.pem' | a file of certificates
      """)
  void aBadOptionIsRefused(String options, String error) {
    mailbox = new Mailbox(server -> server);
    assertThatThrownBy(() -> sink(mailbox.options() + options)).hasMessageContaining(error);
  }
}
