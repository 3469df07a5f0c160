import type { AddressField } from "../../../domain/members/member.ts";

export const LANGUAGES = ["en", "ja"] as const;
export type Language = (typeof LANGUAGES)[number];

interface Notice {
  title: string;
  text: string;
}

export interface PageText {
  /** The language's name for itself. */
  name: string;
  /** What members call the messages that go to each kind of address. */
  media: Record<AddressField | "other", string>;
  ask: Notice;
  stop(medium: string): string;
  stopAll: string;
  stoppedTitle: string;
  stopped(medium: string): string;
  stoppedAll: string;
  serviceMessages: string;
  invalid: Notice;
  unavailable: Notice;
  sender: { name: string; address: string; contact: string };
}

export const PAGE_TEXT: Record<Language, PageText> = {
  en: {
    name: "English",
    media: {
      email: "emails",
      phone: "text messages",
      push_token: "push notifications",
      line_user_id: "LINE messages",
      other: "messages of this kind",
    },
    ask: { title: "Unsubscribe", text: "Choose what you no longer want to receive." },
    stop: (medium) => `Stop marketing ${medium}`,
    stopAll: "Stop all marketing messages",
    stoppedTitle: "You are unsubscribed",
    stopped: (medium) => `You will get no more marketing ${medium} from us.`,
    stoppedAll: "You will get no more marketing messages of any kind from us.",
    serviceMessages: "Messages about your orders and your account are not affected.",
    invalid: {
      title: "This link is not valid",
      text: "Nothing was changed. Open the whole link from the message, or contact the sender.",
    },
    unavailable: {
      title: "Please try again later",
      text: "We cannot confirm your request right now. Open this link again in a few minutes, or contact the sender.",
    },
    sender: { name: "Sender", address: "Address", contact: "Contact" },
  },
  ja: {
    name: "日本語",
    media: {
      email: "メール",
      phone: "SMS",
      push_token: "プッシュ通知",
      line_user_id: "LINE",
      other: "この方法",
    },
    ask: { title: "配信停止", text: "停止するご案内をお選びください。" },
    stop: (medium) => `${medium}でのご案内を停止する`,
    stopAll: "すべてのご案内を停止する",
    stoppedTitle: "配信を停止しました",
    stopped: (medium) => `今後、${medium}での広告・宣伝のご案内はお送りしません。`,
    stoppedAll: "今後、広告・宣伝のご案内は一切お送りしません。",
    serviceMessages: "ご注文やアカウントに関する大切なお知らせは、引き続きお届けします。",
    invalid: {
      title: "このリンクは無効です",
      text: "設定は変更されていません。メッセージ内のリンクが途中で切れていないかご確認いただくか、送信者までお問い合わせください。",
    },
    unavailable: {
      title: "しばらくしてからお試しください",
      text: "ただいまお手続きを確認できません。数分後にこのリンクをもう一度開くか、送信者までお問い合わせください。",
    },
    sender: { name: "送信者", address: "住所", contact: "お問い合わせ" },
  },
};
