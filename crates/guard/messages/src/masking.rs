//! Secrets that are withheld from the model, and the masks that stand for them.

messages! { masking:
    withheld(names) = "Withheld from the model: {names}.", "已向模型隐去：{names}。";
    writes_mask(path) = "writes a mask into {path}, in place of the secret that it stands for",
        "把掩码写入 {path}，取代了它所代表的机密";
    hands_over_mask(program) = "gives {program} a mask, in place of the secret that it stands for",
        "把掩码交给 {program}，取代了它所代表的机密";
    leave_mask_out() = "The file has the real value. Edit only the text around it, and keep the mask out of your edit.",
        "文件中保存的是真实值。请只修改它周围的文本，不要把掩码写进修改内容。";
}
