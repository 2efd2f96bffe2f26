package dev.tufa.connectors.email;

import com.google.common.base.Throwables;
import dev.tufa.adapter.notice.Sentences;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.connectors.notify.Channel;
import dev.tufa.connectors.worker.Authorities;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.formats.text.Settings;
import jakarta.mail.Address;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;
import org.eclipse.angus.mail.smtp.SMTPTransport;
import org.jspecify.annotations.Nullable;

/** Hands each message to an SMTP server, over a connection of its own. Thread-safe. */
final class SmtpServer {
  private static final int SUBMISSION_PORT = 587;
  private static final int IMPLICIT_TLS_PORT = 465;
  private static final String TIMEOUT_MILLIS = "20000";
  private static final int TOO_LARGE = 552;

  final Session session;

  private final String host;
  private final int port;
  private final @Nullable String user;
  private final @Nullable String password;

  SmtpServer(Settings options, FileAccess files) {
    host = options.required("host");
    String tls = options.choice("tls", "true", "starttls", "implicit", "false");
    port =
        (int)
            options.number(
                "port", tls.equals("implicit") ? IMPLICIT_TLS_PORT : SUBMISSION_PORT, 1, 65_535);
    boolean implicit = tls.equals("implicit") || (tls.equals("true") && port == IMPLICIT_TLS_PORT);
    boolean starttls = !implicit && !tls.equals("false");
    boolean logsIn = options.find("user") != null || options.find("password") != null;
    user = logsIn ? options.required("user") : null;
    password = logsIn ? options.required("password") : null;

    Properties settings = new Properties();
    Stream.of("connectiontimeout", "timeout", "writetimeout")
        .forEach(name -> settings.put("mail.smtp." + name, TIMEOUT_MILLIS));
    settings.put("mail.smtp.ssl.enable", implicit);
    settings.put("mail.smtp.starttls.enable", starttls);
    settings.put("mail.smtp.starttls.required", starttls);
    settings.put("mail.smtp.ssl.checkserveridentity", true);
    // Else a certificate that the option ca_file does not vouch for gets a second chance.
    settings.put("mail.smtp.socketFactory.fallback", false);
    settings.put("mail.smtp.quitwait", false);
    TrustManagerFactory authorities = tls.equals("false") ? null : Authorities.of(options, files);
    if (authorities != null) {
      settings.put("mail.smtp.ssl.socketFactory", trusting(authorities));
    }
    session = Session.getInstance(settings);
  }

  private static SSLSocketFactory trusting(TrustManagerFactory authorities) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, authorities.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has TLS", e);
    }
  }

  String address() {
    return "smtp://" + host + ":" + port;
  }

  /** Returns the server's answer. */
  String send(MimeMessage message, Address[] to) throws IOException {
    try {
      return attempt(message, to);
    } catch (MessagingException e) {
      // One mistyped address must not keep an alarm from the others.
      if (e instanceof SendFailedException failed
          && !(e instanceof SMTPSendFailedException)
          && failed.getValidUnsentAddresses() != null
          && failed.getValidUnsentAddresses().length > 0
          && failed.getValidUnsentAddresses().length < to.length
          && isPermanent(e)) {
        send(message, failed.getValidUnsentAddresses());
        throw new Channel.PartlyDelivered(words(e));
      }
      throw failure(e);
    }
  }

  private String attempt(MimeMessage message, Address[] to) throws MessagingException {
    SMTPTransport transport = new SMTPTransport(session, null);
    try {
      transport.connect(host, port, user, password);
      transport.sendMessage(message, to);
      return address()
          + " answered "
          + Sentences.oneLine(transport.getLastServerResponse()).strip();
    } finally {
      try {
        transport.close();
      } catch (MessagingException e) {
        // The message was taken or refused before the farewell.
      }
    }
  }

  private IOException failure(MessagingException e) {
    if (e instanceof SMTPSendFailedException failed
        && failed.getReturnCode() >= 500
        && (failed.getCommand().equals(".") || failed.getReturnCode() == TOO_LARGE)) {
      return new Refusal.OfContent(words(e));
    } else if (String.valueOf(e.getMessage()).startsWith("STARTTLS is required")) {
      return new Refusal(
          address() + " does not offer STARTTLS. To send in the clear, set tls = false.");
    } else if (e instanceof AuthenticationFailedException || isPermanent(e)) {
      return new Refusal(words(e));
    }
    return new IOException("Cannot send to " + address(), e);
  }

  /** Whether the server has answered, and never with a code that says to try again. */
  private static boolean isPermanent(MessagingException e) {
    List<Integer> codes =
        Throwables.getCausalChain(e).stream()
            .map(
                cause ->
                    cause instanceof SMTPAddressFailedException address
                        ? address.getReturnCode()
                        : cause instanceof SMTPSendFailedException send ? send.getReturnCode() : 0)
            .filter(code -> code != 0)
            .toList();
    return !codes.isEmpty() && codes.stream().allMatch(code -> code >= 500);
  }

  private String words(MessagingException e) {
    Throwable last = Throwables.getRootCause(e);
    Throwable reply =
        Throwables.getCausalChain(e).stream()
            .filter(SMTPAddressFailedException.class::isInstance)
            .findFirst()
            .orElse(last);
    String about =
        reply instanceof SMTPAddressFailedException refused ? " for " + refused.getAddress() : "";
    return address()
        + " answered"
        + about
        + ": "
        + Sentences.oneLine(String.valueOf(reply.getMessage())).strip();
  }
}
